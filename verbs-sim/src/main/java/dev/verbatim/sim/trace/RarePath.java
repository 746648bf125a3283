package dev.verbatim.sim.trace;

import java.util.Locale;

/** A branch of the simulator that only an unusual run reaches. A campaign that never does has not tested it. */
public enum RarePath {
    RECEIVER_NOT_READY,
    ACKNOWLEDGEMENT_TIMEOUT,
    SEQUENCE_ERROR,
    LOST_READ_RESPONSE,
    REPEATED_READ,
    REPEATED_ATOMIC,
    REFUSED_REQUEST,
    SEND_QUEUE_FULL,
    SHARED_QUEUE_LIMIT;

    String label() {
        return "device: " + name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
