package dev.verbatim.model.verbs;

import dev.verbatim.verbs.QueuePairState;
import org.jspecify.annotations.Nullable;

/** What the model may see of a real queue pair: to check it, and to learn which of several legal turns it took. */
interface QueuePairProbe {
    /** Takes the next receive completion, waiting for it. Returns null if it never comes. */
    @Nullable
    Report awaitReceive();

    /** Returns whether a receive completion is waiting. */
    boolean hasReceive();

    QueuePairState state();
}
