package dev.verbatim.sim.schedule;

import dev.verbatim.verbs.inspect.CallSite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The threads that a simulation has started, and what is done to many of them at once. */
@SuppressWarnings("ReferenceEquality") // Runners and hosts have identity.
public final class Runners {
    private final HandOffScheduler scheduler;
    private final Set<Runner> all = new LinkedHashSet<>();
    private final Map<Thread, Runner> byThread = new HashMap<>();
    private int frozen;
    private boolean killing;

    Runners(HandOffScheduler scheduler) {
        this.scheduler = scheduler;
    }

    void add(Runner runner, Activity home) {
        all.add(runner);
        byThread.put(runner.thread, runner);
        runner.waiting = true;
        runner.killed = killing;
        if (home.down && !killing) {
            freeze(runner);
        }
        scheduler.wake(runner);
    }

    void remove(Runner runner) {
        all.remove(runner);
        byThread.remove(runner.thread);
        frozen -= runner.frozen ? 1 : 0;
        if (!anyCanRun()) {
            killing = false;
            scheduler.wakeOutside();
        }
    }

    @Nullable
    Runner of(Thread thread) {
        return byThread.get(thread);
    }

    private List<Runner> unfrozen() {
        return all.stream().filter(runner -> !runner.frozen).toList();
    }

    public boolean anyCanRun() {
        return all.size() > frozen;
    }

    void interrupt(Runner runner) {
        if (all.contains(runner)) {
            runner.interrupted = true;
            runner.thread.interrupt();
            wakeUnlessRunning(runner);
        }
    }

    /** Asks all threads to end. */
    public void interruptAll() {
        for (Runner runner : unfrozen()) {
            runner.noteWhetherClosing();
            interrupt(runner);
        }
    }

    /** Makes all threads that can run throw {@link ThreadKilled} from every wait. */
    public void killAll() {
        killing = anyCanRun();
        for (Runner runner : unfrozen()) {
            runner.killed = true;
            wakeUnlessRunning(runner);
        }
    }

    /** Lets the frozen threads run again, which is only to kill them. */
    public void thaw() {
        all.forEach(runner -> runner.frozen = false);
        frozen = 0;
    }

    /** Stops a host's threads where they stand. */
    public void freeze(Activity host) {
        host.down = true;
        all.stream().filter(runner -> runner.home == host).forEach(this::freeze);
        // A test may share a lock between hosts, and may join a task of this one.
        Stream.concat(Stream.of(scheduler.outside), all.stream())
                .filter(runner -> runner.awaited != null && runner.awaited.isOrphaned())
                .forEach(this::wakeUnlessRunning);
    }

    void freeze(Runner runner) {
        frozen += runner.frozen ? 0 : 1;
        runner.frozen = true;
    }

    /** Notes which threads are inside a {@code close}. */
    public void findClosers() {
        scheduler.outside.noteWhetherClosing();
        unfrozen().forEach(Runner::noteWhetherClosing);
    }

    /** Freezes all threads but those, if there are any, and returns whether there are. */
    public boolean freezeAllButClosers() {
        boolean any = unfrozen().stream().anyMatch(runner -> runner.closing);
        if (any) {
            unfrozen().stream().filter(runner -> !runner.closing).forEach(this::freeze);
        }
        return any;
    }

    /** Wakes a host's threads, so that they work their deadlines out again. */
    public void wakeAll(Activity host) {
        all.stream().filter(runner -> runner.home == host).forEach(this::wakeUnlessRunning);
    }

    private void wakeUnlessRunning(Runner runner) {
        if (runner.waiting) {
            scheduler.wake(runner);
        }
    }

    /** Describes the threads that wait for ever because locks are held in a circle, or returns nothing. */
    public String describeLockCycle() {
        Set<Runner> cleared = new HashSet<>();
        for (Runner first : unfrozen()) {
            List<Runner> path = new ArrayList<>();
            Runner at = first;
            for (; at != null && cleared.add(at); at = at.awaited == null ? null : at.awaited.blockerOf(at)) {
                path.add(at);
            }
            if (path.contains(at)) {
                return describe(path.subList(path.indexOf(at), path.size()));
            }
        }
        return "";
    }

    public String describeWaits() {
        return describe(unfrozen());
    }

    private static String describe(List<Runner> runners) {
        return runners.stream()
                .map(runner -> "\n  " + runner.name + (runner.waiting ? " waits for " + runner.waitingFor : " runs")
                        + CallSite.of(runner.thread))
                .collect(Collectors.joining());
    }
}
