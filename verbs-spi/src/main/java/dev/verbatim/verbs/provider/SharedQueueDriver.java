package dev.verbatim.verbs.provider;

/** A shared receive queue. */
public interface SharedQueueDriver extends ReceiveQueueDriver {
    /** Returns the depth granted. */
    int depth();

    /** Arms the limit event, or disarms it with 0. */
    void armLimit(int limit);

    /** Queries the armed limit. */
    int limit();
}
