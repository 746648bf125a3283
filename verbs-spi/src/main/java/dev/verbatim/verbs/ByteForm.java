package dev.verbatim.verbs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The framing of values that travel between hosts: a version byte, then little-endian fields. */
final class ByteForm {
    private static final byte VERSION = 1;

    private ByteForm() {}

    static ByteBuffer writer(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN).put(VERSION);
    }

    static ByteBuffer reader(String what, byte[] bytes, int length) {
        if (bytes.length != length) {
            throw new IllegalArgumentException(what + " takes " + length + " bytes, not " + bytes.length);
        }
        if (bytes[0] != VERSION) {
            throw new IllegalArgumentException(what + " has version " + bytes[0] + "; this release reads " + VERSION);
        }
        return ByteBuffer.wrap(bytes, 1, length - 1).order(ByteOrder.LITTLE_ENDIAN);
    }
}
