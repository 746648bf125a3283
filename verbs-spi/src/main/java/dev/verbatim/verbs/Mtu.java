package dev.verbatim.verbs;

/** The most payload that one packet carries. */
public enum Mtu {
    BYTES_256,
    BYTES_512,
    BYTES_1024,
    BYTES_2048,
    BYTES_4096;

    /** Returns the size in bytes. */
    public int bytes() {
        return switch (this) {
            case BYTES_256 -> 256;
            case BYTES_512 -> 512;
            case BYTES_1024 -> 1024;
            case BYTES_2048 -> 2048;
            case BYTES_4096 -> 4096;
        };
    }

    /** Returns the smaller of the two. */
    public Mtu min(Mtu other) {
        return bytes() <= other.bytes() ? this : other;
    }

    /**
     * Returns the MTU of the given size.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static Mtu ofBytes(int bytes) {
        for (Mtu mtu : values()) {
            if (mtu.bytes() == bytes) {
                return mtu;
            }
        }
        throw new IllegalArgumentException("an MTU is 256, 512, 1024, 2048 or 4096 bytes, not " + bytes);
    }
}
