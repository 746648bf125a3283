package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.VerbsException;

/** Takes receives. */
public interface ReceiveQueueDriver extends Driver {
    /**
     * Posts {@code count} receives, at least one, starting at {@code requests[first]}, and keeps no reference to them.
     *
     * @return how many were taken, which is fewer if the queue fills up or a later one is refused
     * @throws VerbsException if the first is refused for another reason than a full queue
     */
    int postReceives(WorkRequest[] requests, int first, int count);
}
