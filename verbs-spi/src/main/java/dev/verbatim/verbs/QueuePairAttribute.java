package dev.verbatim.verbs;

/** An attribute that a {@link Transition} may carry; each is one bit of {@code ibv_qp_attr_mask}. */
public enum QueuePairAttribute {
    /** The local port. */
    PORT(255),
    /** The index into the port's table of partition keys. */
    PARTITION_INDEX(0xFFFF),
    /** What peers may do; set with {@link Transition#access}. */
    ACCESS(0),
    /** The Q_Key that datagrams must carry: any 32 bits. */
    QUEUE_KEY(-1),
    /** The way to the peer; set with {@link Transition#path}. */
    PATH(0),
    /** The path's MTU; set with {@link Transition#mtu}. */
    MTU(0),
    /** The peer's queue pair number. */
    PEER_NUMBER(Ranges.MAX_24_BITS),
    /** The sequence number of the first packet expected. */
    RECEIVE_PSN(Ranges.MAX_24_BITS),
    /** The sequence number of the first packet sent. */
    SEND_PSN(Ranges.MAX_24_BITS),
    /** READs and atomics served at once: {@code max_dest_rd_atomic}. */
    READS_SERVED(255),
    /** READs and atomics in flight: {@code max_rd_atomic}. */
    READS_INITIATED(255),
    /** See {@link PathSettings#rnrDelayCode()}. */
    RNR_DELAY_CODE(31),
    /** See {@link PathSettings#ackTimeoutCode()}. */
    ACK_TIMEOUT_CODE(31),
    /** See {@link PathSettings#retryCount()}. */
    RETRY_COUNT(7),
    /** See {@link PathSettings#rnrRetryCount()}. */
    RNR_RETRY_COUNT(7),
    /** 1 to get the event {@code SQ_DRAINED} after a step to SQD. */
    NOTIFY_DRAINED(1);

    // Unsigned; 0 marks the attributes that are not numbers.
    private final int most;

    QueuePairAttribute(int most) {
        this.most = most;
    }

    int check(int value) {
        if (most == 0) {
            throw new IllegalArgumentException(this + " is not a number; it has a method of its own in Transition");
        }
        return most == -1 ? value : Ranges.within(name(), value, 0, most);
    }
}
