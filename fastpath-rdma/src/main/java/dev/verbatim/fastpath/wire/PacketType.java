package dev.verbatim.fastpath.wire;

/** The kinds of packet, in the order of their codes, from 1. Only the first two have a sequence number and cost a credit. */
public enum PacketType {
    MESSAGES,
    REQUEST,
    CREDIT,
    FRAGMENT,
    CONTROL
}
