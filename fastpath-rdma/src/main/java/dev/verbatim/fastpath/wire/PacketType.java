package dev.verbatim.fastpath.wire;

/** The kinds of packet. Only the first two have a sequence number and cost a credit. */
public enum PacketType {
    MESSAGES(1),
    REQUEST(2),
    CREDIT(3),
    FRAGMENT(4),
    CONTROL(5);

    private static final PacketType[] ALL = values();

    private final int code;

    PacketType(int code) {
        this.code = code;
    }

    int code() {
        return code;
    }

    static PacketType of(int code) {
        if (code < 1 || code > ALL.length) {
            throw new ProtocolViolation("a packet of the unknown type " + code);
        }
        return ALL[code - 1];
    }
}
