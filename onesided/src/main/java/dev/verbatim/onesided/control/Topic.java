package dev.verbatim.onesided.control;

/** What a message is about. Its tag tells that, and the version of the protocol. */
public enum Topic {
    /** Nothing. Sending it shows whether the peer's device still answers. */
    PROBE(0),
    /** A rank's part in a collective call. */
    CONTRIBUTION(1),
    /** A request for a firehose. */
    MOVE(2),
    /** The answer to a move. */
    MOVED(3);

    private static final int VERSION = 1;

    final int tag;

    Topic(int number) {
        tag = VERSION << Byte.SIZE | number;
    }

    static Topic withTag(int tag) {
        for (Topic topic : values()) {
            if (topic.tag == tag) {
                return topic;
            }
        }
        throw new IllegalArgumentException("its message is not of version " + VERSION);
    }
}
