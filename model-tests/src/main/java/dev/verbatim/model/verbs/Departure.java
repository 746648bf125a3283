package dev.verbatim.model.verbs;

import java.util.Locale;

/** A known deviation that the model can allow for. The conformance suite says which device has it, by the same name. */
public enum Departure {
    LOCAL_ERROR_IS_A_FLUSH,
    NO_SQE_STATE,
    BAD_RECEIVE_STATUS,
    SHORT_RECEIVE_STATUS,
    REQUESTER_STATUS_ON_A_RECEIVE,
    RECEIVE_IN_ERR_IS_HELD,
    SEND_SLOTS_FREE_WITHOUT_A_POLL,
    OVERSIZED_DATAGRAM_SUCCEEDS,
    SHORT_DATAGRAM_RECEIVE_IS_KEPT,
    WINDOW_RANGE_UNCHECKED,
    INVALIDATED_KEY_UNREPORTED,
    BIND_ERROR_IS_A_FLUSH,
    BIND_RIGHTS_UNCHECKED,
    BOUND_REGION_CLOSES,
    NO_ATOMICS_THROUGH_WINDOWS,
    NO_SENDS_WITHOUT_RTS,
    QUEUE_PAIR_RIGHTS_IGNORED;

    /** Returns its name in the conformance suite, such as {@code no-sqe-state}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
