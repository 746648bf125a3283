package dev.verbatim.model.verbs;

/** Something that a {@link DamageChain} can bring about. A run that never reaches one has not tested it. */
public enum DamageOutcome {
    QUEUE_PAIR_BROKEN,
    DEVICE_FAILED,
    PORT_CAME_BACK,
    RETRIES_RAN_OUT,
    OUTAGE_RIDDEN_OUT,
    DELIVERED_YET_REPORTED_FAILED,
    CLOSED_WITH_WORK_IN_FLIGHT,
    SUCCESS_BESIDE_A_FAILED_LINK,
    RECOVERED_THROUGH_RESET
}
