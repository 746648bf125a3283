package dev.verbatim.verbs;

/** The states of a queue pair, by their names in verbs. */
public enum QueuePairState {
    /** New or emptied; takes no work. */
    RESET,
    /** Takes receives, but no packets. */
    INIT,
    /** Ready to receive. */
    RTR,
    /** Ready to send. */
    RTS,
    /** Send queue drained: sends are taken but not started. */
    SQD,
    /** Send queue error, on UC and UD: sends are flushed while receives go on. */
    SQE,
    /** Failed: all work is flushed. */
    ERR
}
