package dev.verbatim.sim;

/** Where the simulator says what does not fail a run, but that its reader should know. */
final class Warnings {
    private Warnings() {}

    static void log(String warning) {
        System.getLogger("dev.verbatim.sim").log(System.Logger.Level.WARNING, warning);
    }
}
