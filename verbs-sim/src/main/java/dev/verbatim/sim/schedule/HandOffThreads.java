package dev.verbatim.sim.schedule;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.inspect.CallSite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The threads that a simulation has started, and what is done to many of them at once. */
@SuppressWarnings("ReferenceEquality") // Threads and hosts have identity.
public final class HandOffThreads {
    private final HandOffScheduler scheduler;
    private final Set<HandOffThread> all = new LinkedHashSet<>();
    private final Map<Thread, HandOffThread> byThread = new HashMap<>();
    private int frozen;
    private boolean killing;

    HandOffThreads(HandOffScheduler scheduler) {
        this.scheduler = scheduler;
    }

    void add(HandOffThread simThread, Activity home) {
        simThread.follower = scheduler.follow(simThread, home);
        all.add(simThread);
        byThread.put(simThread.javaThread, simThread);
        simThread.waiting = true;
        simThread.killed = killing;
        if (home.down && !killing) {
            freeze(simThread);
        }
        scheduler.wake(simThread);
    }

    void remove(HandOffThread simThread) {
        all.remove(simThread);
        byThread.remove(simThread.javaThread);
        frozen -= simThread.frozen ? 1 : 0;
        killing &= anyCanRun();
        if (!anyCanRun() || scheduler.isStopping()) {
            scheduler.wakeOutside();
        }
    }

    @Nullable
    HandOffThread of(Thread thread) {
        return byThread.get(thread);
    }

    private List<HandOffThread> unfrozen() {
        return all.stream().filter(simThread -> !simThread.frozen).toList();
    }

    public boolean anyCanRun() {
        return all.size() > frozen;
    }

    void interrupt(HandOffThread simThread) {
        if (all.contains(simThread)) {
            simThread.interrupted = true;
            simThread.javaThread.interrupt();
            wakeUnlessRunning(simThread);
        }
    }

    /** Returns whether a thread can run that was started by the simulator's means. */
    public boolean anyOwnCanRun() {
        return all.stream().anyMatch(simThread -> !simThread.frozen && !simThread.adopted);
    }

    private List<HandOffThread> busyAdopted() {
        return unfrozen().stream()
                .filter(simThread -> simThread.adopted && !simThread.follower.isIdleWorker())
                .toList();
    }

    /** Returns whether an adopted thread can run that is more than an idle worker of a pool. */
    public boolean anyAdoptedIsBusy() {
        return !busyAdopted().isEmpty();
    }

    /** Returns whether an adopted thread waits for nothing but its turn. */
    public boolean anyAdoptedIsReady() {
        return all.stream()
                .anyMatch(simThread -> simThread.adopted
                        && !simThread.frozen
                        && (simThread.woken || HandOffThread.END_OF_PAUSE.equals(simThread.waitingFor)));
    }

    /** Describes the busy adopted threads of some hosts that would keep a JVM alive. */
    public String describeUnfinished(Predicate<Activity> hosts) {
        return describe(busyAdopted().stream()
                .filter(simThread -> !simThread.javaThread.isDaemon() || simThread.javaThread.isVirtual())
                .filter(simThread -> hosts.test(requireNonNull(simThread.home)))
                .toList());
    }

    /** Asks the threads that were started by the simulator's means to end. They may need the others for that. */
    public void interruptOwn() {
        interruptAll(unfrozen().stream().filter(simThread -> !simThread.adopted).toList());
    }

    public void interruptAdopted() {
        interruptAll(busyAdopted());
    }

    private void interruptAll(List<HandOffThread> threads) {
        for (HandOffThread simThread : threads) {
            simThread.askedWhetherClosing = true;
            interrupt(simThread);
        }
    }

    /** Makes all threads that can run throw {@link ThreadKilled} from every wait. */
    public void killAll() {
        killing = anyCanRun();
        for (HandOffThread simThread : unfrozen()) {
            simThread.killed = true;
            wakeUnlessRunning(simThread);
        }
    }

    /** Lets the frozen threads run again, which is only to kill them. */
    public void thaw() {
        all.forEach(simThread -> simThread.frozen = false);
        frozen = 0;
    }

    /** Stops a host's threads where they stand. */
    public void freeze(Activity host) {
        host.down = true;
        all.stream().filter(simThread -> simThread.home == host).forEach(this::freeze);
        // A test may share a lock between hosts, and may join a task of this one.
        Stream.concat(Stream.of(scheduler.outside), all.stream())
                .filter(simThread -> simThread.awaited != null && simThread.awaited.isOrphaned())
                .forEach(this::wakeUnlessRunning);
    }

    void freeze(HandOffThread simThread) {
        frozen += simThread.frozen ? 0 : 1;
        simThread.frozen = true;
    }

    /** Notes which threads are inside a {@code close}. */
    public void findClosers() {
        scheduler.outside.noteWhetherClosing();
        unfrozen().forEach(HandOffThread::noteWhetherClosing);
    }

    /** Freezes all threads but those, if there are any, and returns whether there are. */
    public boolean freezeAllButClosers() {
        boolean any = unfrozen().stream().anyMatch(simThread -> simThread.closing);
        if (any) {
            unfrozen().stream().filter(simThread -> !simThread.closing).forEach(this::freeze);
        }
        return any;
    }

    /** Wakes a host's threads, so that they work their deadlines out again. */
    public void wakeAll(Activity host) {
        all.stream().filter(simThread -> simThread.home == host).forEach(this::wakeUnlessRunning);
    }

    void wakeUnlessRunning(HandOffThread simThread) {
        if (simThread.waiting) {
            scheduler.wake(simThread);
        }
    }

    /** Describes the threads that wait for ever because locks are held in a circle, or returns nothing. */
    public String describeLockCycle() {
        Set<HandOffThread> cleared = new HashSet<>();
        for (HandOffThread first : unfrozen()) {
            List<HandOffThread> path = new ArrayList<>();
            HandOffThread at = first;
            for (; at != null && cleared.add(at); at = at.blockedBy()) {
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

    private static String describe(List<HandOffThread> threads) {
        return threads.stream()
                .map(simThread -> "\n  " + simThread.label()
                        + (simThread.waiting ? " waits for " + simThread.waitingFor : " runs")
                        + CallSite.of(simThread.javaThread))
                .collect(Collectors.joining());
    }
}
