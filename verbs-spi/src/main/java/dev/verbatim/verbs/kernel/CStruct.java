package dev.verbatim.verbs.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** A C struct: its size, and the members that are used. A test has a C compiler compare both with the headers. */
public class CStruct {
    /** The size of a struct that only C allocates, and that may grow or differ between architectures. */
    protected static final int UNSIZED = -1;

    private final String type;
    private final int size;
    private final List<Member> members = new ArrayList<>();

    /** Declares {@code struct name}. */
    public CStruct(String name, int size) {
        this.type = "struct " + name;
        this.size = size;
    }

    /** Declares a member. Its path may lead through nested structs. */
    public final Member member(String path, int offset, int bytes) {
        members.add(new Member(path, offset, bytes));
        return members.getLast();
    }

    public final String type() {
        return type;
    }

    public final boolean isSized() {
        return size != UNSIZED;
    }

    public final int size() {
        if (!isSized()) {
            throw new IllegalStateException(type + " is allocated by C alone");
        }
        return size;
    }

    public final List<Member> members() {
        return List.copyOf(members);
    }

    /** Returns a zeroed instance on the heap. */
    public final MemorySegment create() {
        return MemorySegment.ofArray(new byte[size()]);
    }

    /** A member, read and written within the bounds of a segment that starts with its struct. */
    public record Member(String path, int offset, int size) {
        /** Reads an integer of any width as unsigned. */
        public long get(MemorySegment struct) {
            return switch (size) {
                case Byte.BYTES -> Byte.toUnsignedLong(struct.get(JAVA_BYTE, offset));
                case Short.BYTES -> Short.toUnsignedLong(struct.get(JAVA_SHORT_UNALIGNED, offset));
                case Integer.BYTES -> Integer.toUnsignedLong(struct.get(JAVA_INT_UNALIGNED, offset));
                case Long.BYTES -> struct.get(JAVA_LONG_UNALIGNED, offset);
                default -> throw new IllegalStateException(path + " is no integer");
            };
        }

        /** Reads an integer of at most 32 bits. */
        public int getInt(MemorySegment struct) {
            assert size <= Integer.BYTES : path;
            return (int) get(struct);
        }

        /** Writes as many of a value's low bits as the member has. */
        public void set(MemorySegment struct, long value) {
            switch (size) {
                case Byte.BYTES -> struct.set(JAVA_BYTE, offset, (byte) value);
                case Short.BYTES -> struct.set(JAVA_SHORT_UNALIGNED, offset, (short) value);
                case Integer.BYTES -> struct.set(JAVA_INT_UNALIGNED, offset, (int) value);
                case Long.BYTES -> struct.set(JAVA_LONG_UNALIGNED, offset, value);
                default -> throw new IllegalStateException(path + " is no integer");
            }
        }

        /** Writes the start of an array. */
        public void set(MemorySegment struct, byte[] bytes) {
            in(struct).copyFrom(MemorySegment.ofArray(bytes));
        }

        /** Returns the bytes of an array or a nested struct. */
        public MemorySegment in(MemorySegment struct) {
            return struct.asSlice(offset, size);
        }
    }
}
