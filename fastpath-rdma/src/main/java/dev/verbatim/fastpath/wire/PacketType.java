package dev.verbatim.fastpath.wire;

/** The kinds of packet. Only the first two have a sequence number and cost a credit. */
public enum PacketType {
    MESSAGES(1),
    REQUEST(2),
    CREDIT(3),
    FRAGMENT(4),
    CONTROL(5);

    final int code;

    PacketType(int code) {
        this.code = code;
    }
}
