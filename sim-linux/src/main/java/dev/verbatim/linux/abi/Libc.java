package dev.verbatim.linux.abi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;

/** The few functions of the C library that are called. */
@SuppressWarnings("restricted") // Calling Linux is this module's purpose.
public final class Libc {
    private static final int MOST_ARGUMENTS = 6;
    private static final Linker LINKER = Linker.nativeLinker();
    private static final StructLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final MethodHandle SYSCALL = LINKER.downcallHandle(
            LINKER.defaultLookup().findOrThrow("syscall"),
            ofLongs(1 + MOST_ARGUMENTS),
            Linker.Option.captureCallState("errno"),
            Linker.Option.firstVariadicArg(1));

    // Both processors pass six integers in registers, and a function ignores those that it does not take.
    private static final MethodHandle FUNCTION = LINKER.downcallHandle(ofLongs(MOST_ARGUMENTS));

    private Libc() {}

    private static FunctionDescriptor ofLongs(int count) {
        return FunctionDescriptor.of(
                JAVA_LONG, Collections.nCopies(count, JAVA_LONG).toArray(MemoryLayout[]::new));
    }

    /** Each argument is a number, a string, or a segment; one on the heap is copied in and back. */
    static long syscall(int number, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(CALL_STATE);
            long[] words = new long[MOST_ARGUMENTS];
            MemorySegment[] copies = new MemorySegment[arguments.length];
            for (int index = 0; index < arguments.length; index++) {
                copies[index] = switch (arguments[index]) {
                    case String text -> arena.allocateFrom(text);
                    case MemorySegment given when given.isNative() -> given;
                    case MemorySegment heap ->
                        arena.allocate(heap.byteSize(), Long.BYTES).copyFrom(heap);
                    default -> MemorySegment.ofAddress(((Number) arguments[index]).longValue());
                };
                words[index] = copies[index].address();
            }
            long result = (long) SYSCALL.invokeExact(
                    state, (long) number, words[0], words[1], words[2], words[3], words[4], words[5]);
            for (int index = 0; index < arguments.length; index++) {
                if (arguments[index] instanceof MemorySegment heap && !heap.isNative()) {
                    heap.copyFrom(copies[index]);
                }
            }
            return result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Calls a function that takes only integers and pointers. */
    public static long call(String function, long... arguments) {
        long[] words = Arrays.copyOf(arguments, MOST_ARGUMENTS);
        MemorySegment address = LINKER.defaultLookup().findOrThrow(function);
        try {
            return (long) FUNCTION.invokeExact(address, words[0], words[1], words[2], words[3], words[4], words[5]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Puts an errno into words. */
    public static String describe(int errno) {
        return MemorySegment.ofAddress(call("strerror", errno))
                .reinterpret(Integer.MAX_VALUE)
                .getString(0);
    }
}
