package dev.verbatim.ibverbs.abi;

import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.verbatim.verbs.kernel.CStruct;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * A C struct in this process, reached by its address. A member's type fixes the width of every access to it.
 * Members are records, whose offsets the compiler folds when they are held in constants.
 */
public final class Struct extends CStruct {
    // One call less deep than the segment's own methods, which matters on the data path: see Memory.
    private static final VarHandle INT = JAVA_INT_UNALIGNED.varHandle();
    private static final VarHandle LONG = JAVA_LONG_UNALIGNED.varHandle();

    private Struct(String name, int size) {
        super(name, size);
    }

    /** Declares a struct that Java allocates. */
    static Struct sized(String name, int size) {
        return new Struct(name, size);
    }

    /** Declares a struct that Java only reaches through pointers from C. */
    static Struct foreign(String name) {
        return new Struct(name, UNSIZED);
    }

    /** Returns the address of a zeroed instance. */
    public long allocate(Arena arena) {
        return arena.allocate(size(), Long.BYTES).address();
    }

    U8 u8(String path, int offset) {
        return new U8(declare(path, offset, 1));
    }

    U16 u16(String path, int offset) {
        return new U16(declare(path, offset, 2));
    }

    I32 i32(String path, int offset) {
        return new I32(declare(path, offset, 4));
    }

    I64 i64(String path, int offset) {
        return new I64(declare(path, offset, 8));
    }

    Block block(String path, int offset, int size) {
        return new Block(declare(path, offset, size), size);
    }

    Block nested(String path, int offset, Struct inner) {
        return block(path, offset, inner.size());
    }

    private int declare(String path, int offset, int size) {
        return member(path, offset, size).offset();
    }

    /** An unsigned byte. */
    public record U8(int offset) {
        public int get(long struct) {
            return Byte.toUnsignedInt(ALL.get(JAVA_BYTE, struct + offset));
        }

        public void set(long struct, int value) {
            ALL.set(JAVA_BYTE, struct + offset, (byte) value);
        }
    }

    /** An unsigned 16-bit integer. */
    public record U16(int offset) {
        public int get(long struct) {
            return Short.toUnsignedInt(ALL.get(JAVA_SHORT_UNALIGNED, struct + offset));
        }

        public void set(long struct, int value) {
            ALL.set(JAVA_SHORT_UNALIGNED, struct + offset, (short) value);
        }
    }

    /** A 32-bit integer or an enum. */
    public record I32(int offset) {
        public int get(long struct) {
            return (int) INT.get(ALL, struct + offset);
        }

        public void set(long struct, int value) {
            INT.set(ALL, struct + offset, value);
        }
    }

    /** A 64-bit integer or a pointer. */
    public record I64(int offset) {
        public long get(long struct) {
            return (long) LONG.get(ALL, struct + offset);
        }

        public void set(long struct, long value) {
            LONG.set(ALL, struct + offset, value);
        }
    }

    /** An array or a nested struct. */
    public record Block(int offset, int size) {
        public long at(long struct) {
            return struct + offset;
        }

        public byte[] get(long struct) {
            return slice(struct).toArray(JAVA_BYTE);
        }

        public void set(long struct, byte[] value) {
            slice(struct).copyFrom(MemorySegment.ofArray(value));
        }

        /** Reads a NUL-terminated string. */
        public String text(long struct) {
            return slice(struct).getString(0);
        }

        private MemorySegment slice(long struct) {
            return ALL.asSlice(at(struct), size);
        }
    }
}
