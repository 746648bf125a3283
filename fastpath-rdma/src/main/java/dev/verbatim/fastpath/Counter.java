package dev.verbatim.fastpath;

import java.util.Locale;
import java.util.regex.Pattern;

/** What {@link Counters} count. Some only grow, such as those of messages; the others show a present level. */
public enum Counter {
    /** Messages that were accepted for sending. */
    MESSAGES_SENT(Scope.BOTH),
    /** Bytes of the messages that were accepted for sending. */
    BYTES_SENT(Scope.BOTH),
    /** Messages that were delivered. */
    MESSAGES_RECEIVED(Scope.BOTH),
    /** Bytes of the messages that were delivered. */
    BYTES_RECEIVED(Scope.BOTH),
    /** Messages that left by the ring. */
    RING_MESSAGES(Scope.BOTH),
    /** Messages that left by send/receive. For all paths together, see {@link #MESSAGES_SENT}. */
    SEND_MESSAGES(Scope.BOTH),
    /** Large messages that the peer read. */
    GET_MESSAGES(Scope.BOTH),
    /** Large messages that were written to the peer. */
    PUT_MESSAGES(Scope.BOTH),
    /** Large messages that were copied through buffers. */
    COPY_MESSAGES(Scope.BOTH),
    /** Messages that joined an earlier one's packet. */
    COALESCED_MESSAGES(Scope.BOTH),
    /** Messages that were accepted but had not left when their channel ended. */
    DROPPED_MESSAGES(Scope.BOTH),
    /** Packets that were sent only to return credits. */
    CREDIT_PACKETS(Scope.BOTH),
    /** Packets that had to wait in the backlog. */
    CREDIT_STALLS(Scope.BOTH),
    /** Packets that arrived ahead of an earlier one, and waited for it. */
    PARKED_PACKETS(Scope.BOTH),
    /** Reads, writes and atomics that completed. */
    REMOTE_ACCESSES(Scope.BOTH),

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
    /** Buffers that wait in receive queues. */
    BUFFERS_POSTED(Scope.ENDPOINT),
    /** Times that the thread went to sleep. */
    SLEEPS(Scope.ENDPOINT),

    /** Queue pairs to the peer. */
    RAILS(Scope.CHANNEL),
    /** How arrivals in the incoming ring are detected: 0 without a ring, 1 by flags, 2 by immediate data. */
    RING_MODE(Scope.CHANNEL),
    /** Slots of the outgoing ring; 0 without one. */
    RING_SLOTS(Scope.CHANNEL),
    /** Slots of the outgoing ring that the peer has given credit for. */
    RING_CREDITS(Scope.CHANNEL),
    /** Slots of the incoming ring that are undelivered, retained, or released behind such a one. */
    RING_HELD(Scope.CHANNEL),
    /** Slots of the incoming ring that are free but not yet credited. */
    RING_OWED(Scope.CHANNEL),
    /** Packets that the peer takes by send/receive, over all rails. */
    WINDOW(Scope.CHANNEL),
    /** Packets that may be sent by send/receive now, over all rails. */
    WINDOW_CREDITS(Scope.CHANNEL),
    /** Packets that came by send/receive and are undelivered or retained. */
    WINDOW_HELD(Scope.CHANNEL),
    /** Packets that came by send/receive and are released but not yet credited. */
    WINDOW_OWED(Scope.CHANNEL),
    /** Packets in the backlog. */
    BACKLOG(Scope.CHANNEL),

    /** Bytes that the endpoint has allocated for large messages: landing, undelivered, retained or idle. */
    LANDING_BYTES(Scope.ENDPOINT);

    /** Where a counter applies. */
    public enum Scope {
        /** To each channel, and summed up to their endpoint. */
        BOTH,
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
