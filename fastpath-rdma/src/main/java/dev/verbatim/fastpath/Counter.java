package dev.verbatim.fastpath;

import java.util.Locale;
import java.util.regex.Pattern;

/** What {@link Counters} count. */
public enum Counter {
    /** Messages that were accepted for sending. */
    MESSAGES_SENT(Scope.TOTAL),
    /** Their bytes. */
    BYTES_SENT(Scope.TOTAL),
    /** Messages that were delivered. */
    MESSAGES_RECEIVED(Scope.TOTAL),
    /** Their bytes. */
    BYTES_RECEIVED(Scope.TOTAL),
    /** Messages that left by the ring. */
    RING_MESSAGES(Scope.TOTAL),
    /** Messages that left by send/receive. */
    SEND_MESSAGES(Scope.TOTAL),
    /** Large messages that the peer read. */
    GET_MESSAGES(Scope.TOTAL),
    /** Large messages that were written to the peer. */
    PUT_MESSAGES(Scope.TOTAL),
    /** Large messages that were copied through buffers. */
    COPY_MESSAGES(Scope.TOTAL),
    /** Messages that joined an earlier one's packet. */
    COALESCED_MESSAGES(Scope.TOTAL),
    /** Messages that were accepted but had not left when their channel ended. */
    DROPPED_MESSAGES(Scope.TOTAL),
    /** Packets that were sent only to return credits. */
    CREDIT_PACKETS(Scope.TOTAL),
    /** Packets that had to wait in the backlog. */
    CREDIT_STALLS(Scope.TOTAL),
    /** Packets that arrived ahead of an earlier one. */
    PARKED_PACKETS(Scope.TOTAL),
    /** Reads, writes and atomics that completed. */
    REMOTE_ACCESSES(Scope.TOTAL),

    /** Channels that have opened. */
    CHANNELS_OPENED(Scope.ENDPOINT),
    /** Channels that ended with a failure, or never opened. */
    CHANNELS_FAILED(Scope.ENDPOINT),
    /** Channels that are not closed. */
    CHANNELS(Scope.ENDPOINT),
    /** Requests to connect that were refused. */
    REQUESTS_REJECTED(Scope.ENDPOINT),
    /** Incoming rings, offered ones included. */
    RINGS(Scope.ENDPOINT),
    /** Bytes that the endpoint's group has pinned. */
    PINNED_BYTES(Scope.ENDPOINT),
    /** Buffers in the pool, free or not. */
    BUFFERS(Scope.ENDPOINT),
    /** Buffers that are out of the pool. */
    BUFFERS_IN_USE(Scope.ENDPOINT),
    /** Those of them that wait in receive queues. */
    BUFFERS_POSTED(Scope.ENDPOINT),
    /** Times that the thread went to sleep. */
    SLEEPS(Scope.ENDPOINT),

    /** Queue pairs to the peer. */
    RAILS(Scope.CHANNEL),
    /** How arrivals in the incoming ring are detected: 0 without a ring, 1 by flags, 2 by immediate data. */
    RING_MODE(Scope.CHANNEL),
    /** Slots of the outgoing ring; 0 without one. */
    RING_SLOTS(Scope.CHANNEL),
    /** Those of them that the peer has given credit for. */
    RING_CREDITS(Scope.CHANNEL),
    /** Slots of the incoming ring that are undelivered, retained, or released behind such a one. */
    RING_HELD(Scope.CHANNEL),
    /** Slots of the incoming ring that are free but not yet credited. */
    RING_OWED(Scope.CHANNEL),
    /** Packets that the peer takes by send/receive, over all rails. */
    WINDOW(Scope.CHANNEL),
    /** Those of them that may be sent now. */
    WINDOW_CREDITS(Scope.CHANNEL),
    /** Packets that came by send/receive and are undelivered or retained. */
    WINDOW_HELD(Scope.CHANNEL),
    /** Packets that came by send/receive and are released but not yet credited. */
    WINDOW_OWED(Scope.CHANNEL),
    /** Packets in the backlog. */
    BACKLOG(Scope.CHANNEL);

    /** Where a counter applies. */
    public enum Scope {
        /** To each channel, and summed up to their endpoint. */
        TOTAL,
        /** To an endpoint. */
        ENDPOINT,
        /** To a channel. */
        CHANNEL
    }

    private final Scope scope;

    Counter(Scope scope) {
        this.scope = scope;
    }

    /** Returns where it applies. */
    public Scope scope() {
        return scope;
    }

    /** Returns its name in camel case, such as {@code ringMessages}. */
    public String label() {
        return Pattern.compile("_(.)")
                .matcher(name().toLowerCase(Locale.ROOT))
                .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    }
}
