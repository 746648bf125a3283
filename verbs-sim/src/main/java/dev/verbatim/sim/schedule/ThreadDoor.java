package dev.verbatim.sim.schedule;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.door.SimulatedThread;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.HostRuntime;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thread as the agent reaches it. */
record ThreadDoor(HandOffScheduler scheduler, HandOffThread self, Activity home) implements SimulatedThread {
    @Override
    public Thread javaThread() {
        return self.javaThread;
    }

    @Override
    public String name() {
        return self.label();
    }

    @Override
    public HostRuntime host() {
        return requireNonNull(home.runtime);
    }

    @Override
    public String hostName() {
        return home.host;
    }

    @Override
    public Optional<InetAddress> resolve(String name) {
        try {
            return Optional.of(host().resolve(name));
        } catch (VerbsException unknown) {
            warn("a look-up failed: " + unknown.getMessage());
            return Optional.empty();
        }
    }

    @Override
    public boolean isKilled() {
        return self.killed;
    }

    @Override
    public Error death() {
        return new ThreadKilled(self.name);
    }

    @Override
    public boolean isFrozen() {
        return self.frozen;
    }

    @Override
    public void wake() {
        scheduler.threads.wakeUnlessRunning(self);
    }

    @Override
    public void onInterrupt() {
        self.interrupted = true;
    }

    @Override
    public void await(long deadlineNanos, Object waitingFor, Supplier<@Nullable SimulatedThread> blocker) {
        self.blocker = () -> blocker.get() instanceof ThreadDoor other ? other.self : null;
        scheduler.yieldTurn(self, home.clock.dueAt(deadlineNanos), waitingFor);
        self.blocker = null;
    }

    @Override
    public boolean spend(int work) {
        return self.spend(work);
    }

    @Override
    public void giveWay() {
        scheduler.giveWay(self, "nothing: it spins");
    }

    @Override
    public long proposePause() {
        return self.killed ? 0 : scheduler.faults.propose(Fault.THREAD_PAUSE);
    }

    @Override
    public void takePause(long nanos, String place) {
        scheduler.faults.confirm(Fault.THREAD_PAUSE, home.host, nanos);
        if (scheduler.recorder.isOn()) {
            scheduler.recorder.note(home.host, Note.Kind.FAULT, self.name + " stands still" + place);
        }
        for (long end = scheduler.timeline.after(nanos); scheduler.timeline.now() < end && !self.killed; ) {
            scheduler.yieldTurn(self, end, HandOffThread.END_OF_PAUSE);
        }
    }

    @Override
    public long arrivals() {
        return home.arrivals();
    }

    @Override
    public String lastPost() {
        return scheduler.recorder.lastPost();
    }

    @Override
    public void adopt(Thread child, Runnable start) {
        scheduler.adopt(home, child, start);
    }

    @Override
    public void fail(Throwable thrown) {
        var _ = scheduler.supervisor.onEnding(Ending.of(self, Ending.Kind.COMMAND, thrown));
    }

    @Override
    public void warn(String warning) {
        scheduler.supervisor.warn(warning);
    }

    @Override
    public void onUncaught(Throwable thrown) {
        var _ = scheduler.report(Ending.Kind.DAEMON, thrown);
    }

    @Override
    public void end() {
        scheduler.end(self);
    }
}
