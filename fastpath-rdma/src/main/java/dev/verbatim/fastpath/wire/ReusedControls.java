package dev.verbatim.fastpath.wire;

import java.util.List;

/** One object for each kind of control packet that recurs. What a method returns is good until it is called again. */
public final class ReusedControls {
    private final Control.RingPark ringPark = new Control.RingPark(0);
    private final Control.RingParked ringParked = new Control.RingParked(0, 0);
    private final Control.Target target = new Control.Target(0, List.of());
    private final Control.Finish finish = new Control.Finish(0);
    private final Control.Done done = new Control.Done(0);
    private final Control.Grant grant = new Control.Grant(0, 0);
    private final Control.Probe probe = new Control.Probe();

    public Control.RingPark ringPark(int round) {
        ringPark.round = round;
        return ringPark;
    }

    public Control.RingParked ringParked(int round, int written) {
        ringParked.round = round;
        ringParked.written = written;
        return ringParked;
    }

    /** Returns a target whose regions are yet to be added. */
    public Control.Target target(int transfer) {
        target.transfer = transfer;
        target.regions.clear();
        return target;
    }

    public Control.Finish finish(int transfer) {
        finish.transfer = transfer;
        return finish;
    }

    public Control.Done done(int transfer) {
        done.transfer = transfer;
        return done;
    }

    public Control.Grant grant(int transfer, long end) {
        grant.transfer = transfer;
        grant.end = end;
        return grant;
    }

    public Control.Probe probe() {
        return probe;
    }
}
