package dev.verbatim.sim.fault;

/** The usual choices of {@link Faults}, in a form that an annotation or a command line can name. */
public enum FaultMix {
    /** No faults; the seed still varies the timing. */
    NONE,
    /** Those that correct code rides out. */
    HOSTILE,
    /** Also those that correct code must report. */
    DESTRUCTIVE;

    /** Returns the faults. */
    public Faults faults() {
        return switch (this) {
            case NONE -> Faults.none();
            case HOSTILE -> Faults.hostile();
            case DESTRUCTIVE -> Faults.destructive();
        };
    }
}
