package dev.verbatim.model.episode;

/** What happens in an episode. It is plain data, so that a report can show it. */
interface Script {
    /** Makes it happen, and throws an {@link AssertionError} at what the documentation does not allow. */
    void play(Stage stage);
}
