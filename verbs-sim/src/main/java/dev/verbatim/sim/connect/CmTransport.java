package dev.verbatim.sim.connect;

import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.trace.Note;
import java.util.ArrayDeque;

/** Carries one end's management messages to the other, in order, trying again for a while if the way is cut. */
final class CmTransport extends Event {
    private static final long DELAY_NANOS = 10_000;
    private static final int DELAY_SPREAD_NANOS = 1 << 14;
    private static final long RETRY_NANOS = 250_000_000;
    private static final int RETRIES = 15;

    final Port here;
    final Port there;

    private final Scheduler scheduler;
    private final Runnable onGivingUp;
    private final ArrayDeque<Runnable> deliveries = new ArrayDeque<>(1);
    private final int powerCuts;
    private int retries;

    CmTransport(Scheduler scheduler, Port here, Port there, Runnable onGivingUp) {
        this.scheduler = scheduler;
        this.here = here;
        this.there = there;
        this.onGivingUp = onGivingUp;
        this.powerCuts = here.node.powerCuts();
    }

    void send(String what, Runnable delivery) {
        if (scheduler.recorder.isOn()) {
            scheduler.recorder.note(here.node.name, Note.Kind.CONNECTION, "connection " + what + " to " + there);
        }
        deliveries.add(delivery);
        scheduleNext();
    }

    private void scheduleNext() {
        if (!isScheduled() && !deliveries.isEmpty()) {
            scheduler.timeline.schedule(this, scheduler.soon(DELAY_NANOS, DELAY_SPREAD_NANOS));
        }
    }

    @Override
    protected void fire() {
        if (here.node.powerCuts() != powerCuts) {
            deliveries.clear();
        } else if (here.reaches(there)) {
            retries = 0;
            scheduler.digest.add(scheduler.timeline.now() ^ ((long) there.id << 48));
            there.interrupt();
            deliveries.remove().run();
            scheduleNext();
        } else if (retries++ < RETRIES) {
            scheduler.timeline.schedule(this, scheduler.timeline.after(RETRY_NANOS));
        } else {
            deliveries.clear();
            onGivingUp.run();
        }
    }
}
