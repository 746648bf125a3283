package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.verbs.inspect.Inspector.Watch;

/** Something that holds on to the user's memory until it ends. Its end is reported by an event, or else awaited. */
public abstract class Operation {
    private long id;
    private boolean reported;
    private boolean done;
    private boolean succeeded;
    private Watch watch = Watch.NONE;

    /** Starts, or starts again with a reused object. */
    final void begin(long newId, boolean byEvent) {
        id = newId;
        reported = byEvent;
        done = false;
    }

    /** Keeps a hazard check on the user's memory until that is given back. */
    final void keep(Watch newWatch) {
        watch = newWatch;
    }

    /** Ends the hazard check. After a failure the user may have heard of that first, so nothing is reported. */
    final void giveBack() {
        watch.end(succeeded);
    }

    public final long id() {
        return id;
    }

    public final boolean isDone() {
        return done;
    }

    public final boolean succeeded() {
        return succeeded;
    }

    /** Delivers the event of its success. */
    public abstract void report(EventHandler handler, Channel channel);

    /** Notes that its outcome has been read, so that the object may be reused. */
    public void recycle() {}

    /** Ends it, and returns whether an event is owed. */
    final boolean end(boolean success) {
        done = true;
        succeeded = success;
        return reported;
    }
}
