package dev.verbatim.model.onesided;

import dev.verbatim.onesided.Window;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * One operation on the main window, with its outcome by the model.
 *
 * @param name its kind, as failures word it
 * @param contents what the local memory holds once it is complete
 */
record Access(String name, Range range, Step.Memory memory, boolean fetches, MemorySegment contents, Call call) {
    /** The remote bytes that an operation touches. */
    record Range(int rank, int offset, int length, boolean stores) {
        boolean racesWith(Range other) {
            return rank == other.rank
                    && (stores || other.stores)
                    && offset < other.offset + other.length
                    && other.offset < offset + length;
        }
    }

    /** Starts it on local memory from an offset, and returns its handle; or blocks, and returns 0. */
    @FunctionalInterface
    interface Call {
        long on(Window window, MemorySegment local, long at, boolean blocks);
    }

    static Access put(Range to, Step.Memory memory, MemorySegment bytes) {
        return new Access("a put", to, memory, false, bytes, (window, local, at, blocks) -> {
            if (!blocks) {
                return local.isNative()
                        ? window.startPut(to.rank, to.offset, local, at, to.length)
                        : window.startPut(to.rank, to.offset, local);
            }
            if (local.isNative()) {
                window.put(to.rank, to.offset, local, at, to.length);
            } else {
                window.put(to.rank, to.offset, local);
            }
            return 0;
        });
    }

    static Access get(Range from, Step.Memory memory, MemorySegment bytes) {
        return new Access("a get", from, memory, true, bytes, (window, local, at, blocks) -> {
            if (!blocks) {
                return local.isNative()
                        ? window.startGet(from.rank, from.offset, local, at, from.length)
                        : window.startGet(from.rank, from.offset, local);
            }
            if (local.isNative()) {
                window.get(from.rank, from.offset, local, at, from.length);
            } else {
                window.get(from.rank, from.offset, local);
            }
            return 0;
        });
    }

    static Access fetchAdd(Range word, Step.Memory memory, long old, long addend) {
        return atomic(
                "a fetch-add",
                word,
                memory,
                old,
                (window, local, at, blocks) -> blocks
                        ? store(local, at, window.fetchAdd(word.rank, word.offset, addend))
                        : window.startFetchAdd(word.rank, word.offset, addend, local.asSlice(at)));
    }

    static Access compareSwap(Range word, Step.Memory memory, long old, long expected, long replacement) {
        return atomic(
                "a compare-and-swap",
                word,
                memory,
                old,
                (window, local, at, blocks) -> blocks
                        ? store(local, at, window.compareSwap(word.rank, word.offset, expected, replacement))
                        : window.startCompareSwap(word.rank, word.offset, expected, replacement, local.asSlice(at)));
    }

    /** Fills the part of the local memory that it uses, and returns the whole as the call is to get it. */
    MemorySegment prepare(MemorySegment whole, MemorySegment part) {
        if (fetches) {
            part.fill(Member.SCRIBBLE);
            return whole;
        }
        part.copyFrom(contents);
        return memory == Step.Memory.READ_ONLY ? whole.asReadOnly() : whole;
    }

    private static Access atomic(String name, Range word, Step.Memory memory, long old, Call call) {
        return new Access(name, word, memory, true, SequentialMemory.repeated(old, Long.BYTES), call);
    }

    private static long store(MemorySegment local, long at, long old) {
        local.set(ValueLayout.JAVA_LONG_UNALIGNED, at, old);
        return 0;
    }

    @Override
    public String toString() {
        return name + " of " + range.length + " bytes at offset " + range.offset + " of rank " + range.rank;
    }
}
