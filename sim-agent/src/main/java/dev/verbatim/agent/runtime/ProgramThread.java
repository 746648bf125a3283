package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Hooks;
import dev.verbatim.agent.hooks.Internals;
import dev.verbatim.agent.hooks.Simulated;
import dev.verbatim.sim.door.Agent;
import dev.verbatim.sim.door.SimulatedThread;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A simulated thread's parks, sleeps, joins and interrupts.
 *
 * <p>One that is killed must leave static locks and queues fit for the next run. So it is first interrupted, and dies where
 * the JDK would throw {@code InterruptedException}. Only a wait that ignores interrupts is ended from within.
 */
final class ProgramThread extends Simulated implements Agent.Follower {
    private static final long FOR_EVER = Long.MAX_VALUE;
    private static final int WAITS_ONCE_KILLED = 8;

    private static final long OUTSIDE_WAIT_NANOS = 100_000;
    private static final int WORK_OF_A_WAIT = 256;

    /** The shortest timed wait, as on Linux. Loops around {@code parkNanos(1)} count on that. */
    private static final long TIMER_SLACK_NANOS = 50_000;

    /** Apart from the JVM's own numbers. */
    private static final long FIRST_ID = 1L << 40;

    final SimulatedThread door;

    /** The monitors that it has entered, the last one last. */
    final List<Monitors.Hold> holds = new ArrayList<>();

    /** Where it last accessed memory, or -1. */
    int lastSite = -1;

    private final World world;
    private final int number;
    private final AtomicLong random;
    private final boolean adopted;
    private Thread.State state = Thread.State.RUNNABLE;
    private @Nullable Thread starting;
    private boolean hasRun;
    private boolean stillborn;
    private boolean parked;
    private boolean permit;
    private int waitsSinceKilled;

    /** Its flag while it waits for its turn, as that wait clears and sets the JDK's at times of its own. */
    private boolean interrupted;

    ProgramThread(World world, SimulatedThread door, int number) {
        this.world = world;
        this.door = door;
        this.number = number;
        this.random = new AtomicLong(World.mix(World.mix(world.seed) + number));
        this.probe = (int) random.get() | 1;
        this.adopted = world.simulated instanceof ProgramThread parent
                && door.javaThread().equals(parent.starting);
        // These have no step at which they take a task. The last is Netty's, which outstays its tasks by a second.
        this.idleWorker = door.javaThread() instanceof ForkJoinWorkerThread
                || isTheJdks(door.javaThread(), "java.util.")
                || door.javaThread().getName().startsWith("globalEventExecutor-");
    }

    private static boolean isTheJdks(Object object, String prefix) {
        return object.getClass().getName().startsWith(prefix);
    }

    // ---- Turns

    @Override
    public void resume(Thread thread) {
        if (interrupted) {
            interrupted = false;
            Internals.setInterrupted(thread);
        }
        stillborn = !hasRun && door.isKilled();
        hasRun = true;
        world.simulated = this;
        world.running = thread;
    }

    @Override
    public boolean suspend() {
        if (equals(world.simulated)) {
            world.pauses.checkCollections(this);
        }
        boolean was = world.leave();
        interrupted |= was && Thread.interrupted();
        return was;
    }

    @Override
    public void end() {
        String failure = Hooks.FAILURES.peek();
        if (failure != null) {
            door.fail(new IllegalStateException(
                    "the agent could not rewrite " + failure + "; leave it alone with the option exclude"));
        }
        world.pauses.checkCollections(this);
        world.monitors.signal(door.javaThread(), true);

        var _ = world.leave();
        world.onEnd(this);
    }

    @Override
    public boolean isIdleWorker() {
        return idleWorker;
    }

    @Override
    public void access(int site, int work) {
        if (stillborn) {
            stillborn = false;
            throw door.death();
        }
        if (site >= 0) {
            world.pauses.onAccess(this, site);
        }
        if (door.spend(work) && mayStandStill()) {
            dieIfKilled();
            door.giveWay();
        }
    }

    /** Another thread would block for real at a monitor that this one holds in the JDK's code, or that the JDK's takes. */
    boolean mayStandStill() {
        unhooked++;
        try {
            return holds.stream().noneMatch(Monitors.Hold::isTakenByTheJdk) && Internals.monitorsHeld() == holds.size();
        } finally {
            unhooked--;
        }
    }

    /** Waits once. It may return early. */
    void block(long deadlineNanos, Thread.State as, Object waitingFor, Supplier<@Nullable ProgramThread> blocker) {
        if (door.isKilled() && ++waitsSinceKilled > WAITS_ONCE_KILLED) {
            throw door.death();
        }
        state = as == Thread.State.WAITING && deadlineNanos != FOR_EVER ? Thread.State.TIMED_WAITING : as;
        // The holder of what it waits for may be dying too, and needs a turn to let go.
        door.await(door.isKilled() ? after(TIMER_SLACK_NANOS) : deadlineNanos, waitingFor, () -> {
            ProgramThread other = blocker.get();
            return other == null ? null : other.door;
        });
        state = Thread.State.RUNNABLE;
    }

    long after(long nanos) {
        long now = nanoTime();
        return now + Math.min(nanos <= 0 ? 0 : Math.max(nanos, TIMER_SLACK_NANOS), FOR_EVER - now);
    }

    @Override
    public long nanoTime() {
        return door.host().nanoTime();
    }

    @Override
    public void dieIfKilled() {
        if (door.isKilled()) {
            throw door.death();
        }
    }

    void throwIfInterrupted() throws InterruptedException {
        dieIfKilled();
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    // ---- Waits

    @Override
    public void park(@Nullable Object blocker, long nanos) {
        if (blocker instanceof AbstractOwnableSynchronizer lock && isUsedOutside(lock)) {
            unhooked++;
            LockSupport.parkNanos(OUTSIDE_WAIT_NANOS);
            unhooked--;
            return;
        }
        if (door.isKilled() || (!permit && nanos > 0 && !door.javaThread().isInterrupted())) {
            parked = true;
            block(
                    after(nanos),
                    Thread.State.WAITING,
                    new Blocker(blocker, world),
                    () -> Blocker.holder(blocker, world));
            parked = false;
        } else {
            access(-1, WORK_OF_A_WAIT);
        }
        permit = false;
        if (door.isKilled()) {
            Internals.setInterrupted(door.javaThread());
        }
    }

    /** A static lock may be held by a thread of another test. Waiting for that must take no virtual time. */
    private boolean isUsedOutside(AbstractOwnableSynchronizer lock) {
        Thread owner = Internals.ownerOf(lock);
        if (owner != null && world.find(owner) != null) {
            return false;
        }
        Collection<Thread> queued = switch (lock) {
            case AbstractQueuedSynchronizer queue -> queue.getQueuedThreads();
            case AbstractQueuedLongSynchronizer queue -> queue.getQueuedThreads();
            default -> List.of();
        };
        if (!Blocker.isLock(lock)) {
            return false;
        }
        // A lock that is free, with nobody ahead, has just been let go by such a thread.
        return owner != null
                ? owner.isAlive()
                : queued.stream().anyMatch(thread -> world.find(thread) == null)
                        || Blocker.isFreeFor(lock, door.javaThread());
    }

    @Override
    public void unpark() {
        permit = true;
        if (parked) {
            door.wake();
        }
    }

    @Override
    public void unparkOutsider(Thread other) {
        unhooked++;
        try {
            Object blocker = LockSupport.getBlocker(other);
            if (blocker != null
                    && !Blocker.isLock(blocker)
                    && other.isAlive()
                    && !world.hasEnded(other)
                    && !isTheJdks(other, "jdk.")) {
                refuse("work was handed to the thread \"" + other.getName() + "\", which runs outside the simulation;"
                        + " start that thread in a body, and not in the test or in a static initializer");
            }
        } finally {
            LockSupport.unpark(other);
            unhooked--;
        }
    }

    @Override
    public void sleep(long nanos) throws InterruptedException {
        access(-1, nanos == 0 ? WORK_OF_A_WAIT : 0);
        long deadline = after(nanos);
        for (throwIfInterrupted(); nanoTime() < deadline; throwIfInterrupted()) {
            block(deadline, Thread.State.WAITING, "the end of a sleep", () -> null);
        }
    }

    @Override
    public boolean join(Thread other, long nanos) throws InterruptedException {
        ProgramThread joined = world.find(other);
        if (joined != null) {
            world.monitors.join(this, joined, after(nanos));
        } else if (other.isAlive()) {
            refuse("the thread \"" + other.getName()
                    + "\" runs outside the simulation; start it in a body to join it there");
            return false;
        }
        return true;
    }

    boolean isAlive() {
        return world.find(door.javaThread()) != null;
    }

    @Override
    public Object enter(Object monitor) {
        return world.monitors.enter(this, monitor);
    }

    @Override
    public Object exit(Object monitor) {
        return world.monitors.exit(this, monitor);
    }

    @Override
    public void await(Object monitor, long nanos) throws InterruptedException {
        world.monitors.await(this, monitor, after(nanos));
    }

    @Override
    public boolean interrupt() {
        door.onInterrupt();
        if (equals(world.simulated)) {
            return false;
        }
        interrupted = true;
        door.wake();
        return true;
    }

    @Override
    public boolean isInterrupted(boolean flag) {
        return equals(world.simulated) ? flag : interrupted;
    }

    @Override
    public Thread.State state() {
        return state;
    }

    @Override
    public long id() {
        return FIRST_ID + number;
    }

    // ---- Beginnings and ends

    @Override
    public boolean start(Thread child) {
        if (world.find(child) != null) {
            throw new IllegalThreadStateException();
        }
        if (isTheJdks(child, "jdk.") || Callers.areInitializing()) {
            return false;
        }
        dieIfKilled();
        starting = child;
        door.adopt(child, () -> Internals.start(child));
        starting = null;
        return true;
    }

    @Override
    public boolean onUncaught(Throwable thrown) {
        Thread thread = door.javaThread();
        boolean hasHandler = !(thread.getUncaughtExceptionHandler() instanceof ThreadGroup);
        if (hasHandler && !door.isKilled() && !(thrown instanceof AssertionError)) {
            door.warn("a handler of uncaught exceptions took " + thrown + Callers.placeOf(thrown));
            return false;
        }
        door.onUncaught(thrown);
        return true;
    }

    @Override
    public void fail(Throwable thrown) {
        door.fail(thrown);
    }

    @Override
    public void onExit() {
        if (adopted) {
            door.end();
        }
    }

    @Override
    public void refuse(String what) {
        if (Callers.areTheProgram()) {
            UnsupportedOperationException refusal = new UnsupportedOperationException(what);
            door.fail(refusal);
            throw refusal;
        }
    }

    // ---- Names

    @Override
    public String hostName() {
        return door.hostName();
    }

    @Override
    public InetAddress resolve(String name) throws UnknownHostException {
        unhooked++;
        try {
            InetAddress found = door.resolve(name)
                    .orElseThrow(() -> new UnknownHostException(name + ": no simulated host has this name"));
            return InetAddress.getByAddress(name, found.getAddress());
        } finally {
            unhooked--;
        }
    }

    // ---- Pools and randomness

    @Override
    public void own(Object pool) {
        world.twins.own(this, pool);
    }

    @Override
    public Object twin(Object pool) {
        return world.twins.of(this, pool);
    }

    @Override
    public AtomicLong randomState() {
        return random;
    }

    @Override
    public long nextLong() {
        return World.mix(random.addAndGet(0x9E37_79B9_7F4A_7C15L));
    }

    @Override
    public long salt() {
        return World.mix(~world.seed) >>> Integer.SIZE;
    }

    @Override
    public void chooseHash(Object object) {
        if (Internals.lacksHash(object)) {
            unhooked++;
            try {
                world.hashes.choose(object);
            } finally {
                unhooked--;
            }
        }
    }
}
