package dev.verbatim.agent.hooks;

import java.lang.invoke.MethodType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What rewritten code calls. For a thread that is not running a simulation's program, each does what the JDK would.
 * They are called from {@code HashMap} and {@code Thread}, so on that path they use nothing that could call them.
 */
@SuppressWarnings({"ReferenceEquality", "unused"
}) // Threads have identity, and a hook takes what its place has at hand.
public final class Hooks {
    /** The processors that a simulated host has. */
    public static final int PROCESSORS = 4;

    /** Far above any real reading, which a static initializer may have kept as its start. */
    private static final long NANO_TIME_ORIGIN = 1L << 60;

    /** The start of 2035, for the same reason. */
    private static final long EPOCH_SECONDS = 2_051_222_400L;

    private static final int WORK_OF_A_CLOCK = 64;
    private static final int WORK_OF_A_YIELD = 256;
    private static final int IN_THE_JDK = -1;

    /** Loads the agent's runtime beside the given class of the simulator. */
    public static volatile UnaryOperator<Object> attacher = door -> door;

    /** Tells by its name whether a class is rewritten. */
    public static volatile Predicate<String> covers = _ -> false;

    /** The classes that should have been rewritten, and were not, each with the reason. */
    public static final Queue<String> FAILURES = new ConcurrentLinkedQueue<>();

    /** Each as {@code type.name} and descriptor. */
    public static final Set<String> WERE_SYNCHRONIZED = ConcurrentHashMap.newKeySet();

    private static volatile Stage[] stages = {};

    private Hooks() {}

    /** Called by the simulator, which gets its {@code Agent}. */
    public static Object attach(Class<?> door) {
        return attacher.apply(door);
    }

    public static synchronized void open(Stage stage) {
        Stage[] more = Arrays.copyOf(stages, stages.length + 1);
        more[stages.length] = stage;
        stages = more;
    }

    public static synchronized void close(Stage stage) {
        stages = Arrays.stream(stages).filter(other -> other != stage).toArray(Stage[]::new);
    }

    /** Returns the calling thread, if it is simulated and is running the program. */
    public static @Nullable Simulated self() {
        for (Stage stage : stages) {
            if (stage.running == Thread.currentThread()) {
                Simulated self = stage.simulated;
                if (self != null) {
                    return self.unhooked == 0 ? self : null;
                }
            }
        }
        return null;
    }

    /** Returns a thread of the simulation whose turn the caller holds. */
    private static @Nullable Simulated peer(Thread thread) {
        for (Stage stage : stages) {
            Simulated found = stage.running == Thread.currentThread() ? stage.find(thread) : null;
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** Enters or leaves a static initializer, or the agent's own work. */
    public static void unhook(int change) {
        for (Stage stage : stages) {
            Simulated self = stage.simulated;
            if (stage.running == Thread.currentThread() && self != null) {
                self.unhooked += change;
            }
        }
    }

    /** Begins the JVM's own work, which only a first run would meet, and in which no hook may load a class. */
    public static void stepAside() {
        Thread caller = Thread.currentThread();
        for (Stage stage : stages) {
            if (stage.running == caller || stage.aside == caller) {
                stage.running = null;
                stage.aside = caller;
                stage.asideDepth++;
            }
        }
    }

    public static void stepBack() {
        for (Stage stage : stages) {
            if (stage.aside == Thread.currentThread() && --stage.asideDepth == 0) {
                stage.running = stage.aside;
                stage.aside = null;
            }
        }
    }

    // ---- Memory

    public static void access(int site) {
        step(site, 1);
    }

    /** Stands before a call to a collection or a map. */
    public static void access(@Nullable Object collection, int site) {
        Simulated self = self();
        if (self != null) {
            self.collection = collection;
            self.access(site, 1);
            self.collection = null;
            // Their methods would wait for real.
            if (collection instanceof Vector || collection instanceof Hashtable) {
                var _ = self.exit(self.enter(collection));
            }
        }
    }

    /** Stands before a yield or a hint of spinning. */
    public static void spin(int site) {
        step(site, WORK_OF_A_YIELD);
    }

    private static void step(int site, int work) {
        Simulated self = self();
        if (self != null) {
            self.access(site, work);
        }
    }

    // ---- Clocks

    /** A loop may spin on the clock, so reading it is work. */
    private static long elapsed(Simulated self) {
        self.access(IN_THE_JDK, WORK_OF_A_CLOCK);
        return self.nanoTime();
    }

    public static long nanoTime() {
        Simulated self = self();
        return self == null ? System.nanoTime() : NANO_TIME_ORIGIN + elapsed(self);
    }

    public static long currentTimeMillis() {
        Simulated self = self();
        return self == null
                ? System.currentTimeMillis()
                : instant(Instant.EPOCH).toEpochMilli();
    }

    public static Instant instant(Instant real) {
        Simulated self = self();
        return self == null ? real : Instant.ofEpochSecond(EPOCH_SECONDS, elapsed(self));
    }

    // ---- Monitors. Each returns the object that the JVM must lock or unlock.

    public static @Nullable Object enter(@Nullable Object monitor) {
        if (stages.length == 0 || monitor == null) {
            return monitor;
        }
        Simulated self = self();
        if (self != null) {
            return self.enter(monitor);
        }
        Object locked = monitor;
        for (Stage stage : stages) {
            locked = stage.running == Thread.currentThread() ? stage.enterAsGuest(locked) : locked;
        }
        return locked;
    }

    public static Object exit(Object monitor) {
        Simulated self = self();
        if (self != null) {
            return self.exit(monitor);
        }
        Object locked = monitor;
        for (Stage stage : stages) {
            locked = stage.running == Thread.currentThread() ? stage.exitAsGuest(locked) : locked;
        }
        return locked;
    }

    public static boolean holdsLock(Object monitor, boolean really) {
        boolean held = really;
        for (Stage stage : stages) {
            held |= stage.running == Thread.currentThread() && stage.holds(monitor);
        }
        return held;
    }

    public static void await(Object monitor) throws InterruptedException {
        await(monitor, 0, 0);
    }

    public static void await(Object monitor, long millis) throws InterruptedException {
        await(monitor, millis, 0);
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
    public static void await(Object monitor, long millis, int nanos) throws InterruptedException {
        Simulated self = self();
        if (self == null || millis < 0 || nanos < 0 || nanos > 999_999) {
            monitor.wait(millis, nanos);
        } else {
            self.await(monitor, orForEver(Math.max(TimeUnit.MILLISECONDS.toNanos(millis) + nanos, 0)));
        }
    }

    public static void signal(Object monitor) {
        if (!signal(monitor, false)) {
            monitor.notify();
        }
    }

    public static void signalAll(Object monitor) {
        if (!signal(monitor, true)) {
            monitor.notifyAll();
        }
    }

    private static boolean signal(Object monitor, boolean all) {
        boolean byStandIn = false;
        for (Stage stage : stages) {
            byStandIn |= stage.running == Thread.currentThread() && stage.signal(monitor, all);
        }
        return byStandIn;
    }

    /** Keeps the default {@code serialVersionUID} of a class whose synchronized methods have become blocks. */
    public static int getModifiers(Member member) {
        boolean was = member instanceof Method method
                && WERE_SYNCHRONIZED.contains(
                        method.getDeclaringClass().getName().replace('.', '/') + "." + method.getName()
                                + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                                        .descriptorString());
        return member.getModifiers() | (was ? Modifier.SYNCHRONIZED : 0);
    }

    // ---- Waiting. True means that it has been done.

    public static boolean park() {
        return parkNanos(null, Long.MAX_VALUE);
    }

    public static boolean park(Object blocker) {
        return parkNanos(blocker, Long.MAX_VALUE);
    }

    public static boolean parkNanos(long nanos) {
        return parkNanos(null, nanos);
    }

    public static boolean parkNanos(@Nullable Object blocker, long nanos) {
        Simulated self = self();
        if (self != null) {
            self.park(blocker != null ? blocker : LockSupport.getBlocker(Thread.currentThread()), nanos);
        }
        return self != null;
    }

    public static boolean parkUntil(long deadlineMillis) {
        return self() != null
                && parkNanos(TimeUnit.MILLISECONDS.toNanos(Math.max(deadlineMillis, 0) - currentTimeMillis()));
    }

    public static boolean unpark(@Nullable Thread thread) {
        if (thread == null || stages.length == 0) {
            return false;
        }
        Simulated target = peer(thread);
        Simulated self = self();
        if (target != null) {
            target.unpark();
            // One that is unhooked parks as the JDK does.
            return thread != Thread.currentThread() || self != null;
        }
        if (self != null) {
            self.unparkOutsider(thread);
        }
        return self != null;
    }

    /** Stands for {@code Unsafe.park}. */
    public static void park(Object unsafe, boolean absolute, long time) {
        if (absolute) {
            LockSupport.parkUntil(time);
        } else if (time == 0) {
            LockSupport.park();
        } else {
            LockSupport.parkNanos(time);
        }
    }

    public static void unpark(Object unsafe, Object thread) {
        LockSupport.unpark((Thread) thread);
    }

    public static boolean sleep(long nanos) throws InterruptedException {
        Simulated self = self();
        if (self != null) {
            self.sleep(nanos);
        }
        return self != null;
    }

    public static boolean join(Thread other, long millis) throws InterruptedException {
        Simulated self = self();
        return self != null && millis >= 0 && self.join(other, orForEver(TimeUnit.MILLISECONDS.toNanos(millis)));
    }

    /** Stands for {@code VirtualThread.joinNanos}, and returns whether the thread has ended. */
    public static boolean joinNanos(Thread other, long nanos) throws InterruptedException {
        Simulated self = self();
        if (self == null || !self.join(other, orForEver(nanos))) {
            return Internals.joinVirtual(other, nanos);
        }
        return !other.isAlive();
    }

    private static long orForEver(long nanos) {
        return nanos == 0 ? Long.MAX_VALUE : nanos;
    }

    // ---- Threads

    /** Stands for the step of {@code Thread.start} that sets a platform thread going. */
    public static void start0(Thread thread) {
        if (!start(thread)) {
            Internals.start(thread);
        }
    }

    public static boolean start(Thread thread) {
        Simulated self = self();
        return self != null && self.start(thread);
    }

    public static boolean interrupt(Thread thread) {
        Simulated target = peer(thread);
        return target != null && target.interrupt();
    }

    public static boolean isInterrupted(boolean flag, Thread thread) {
        Simulated target = peer(thread);
        return target == null ? flag : target.isInterrupted(flag);
    }

    public static boolean isAlive(boolean really, Thread thread) {
        return state(really ? Thread.State.RUNNABLE : Thread.State.TERMINATED, thread) != Thread.State.TERMINATED;
    }

    public static Thread.State state(Thread.State real, Thread thread) {
        for (Stage stage : stages) {
            if (stage.running == Thread.currentThread()) {
                Simulated target = stage.find(thread);
                if (target != null || stage.hasEnded(thread)) {
                    return target != null ? target.state() : Thread.State.TERMINATED;
                }
            }
        }
        return real;
    }

    public static long threadId(Thread thread) {
        Simulated target = self() == null ? null : peer(thread);
        return target == null ? thread.threadId() : target.id();
    }

    public static boolean uncaught(Thread thread, Throwable thrown) {
        Simulated self = self();
        return self != null && self.onUncaught(thrown);
    }

    /** Stands where an exception would only be printed, as one is that a fork-join pool's command throws. */
    public static boolean untaken(Object group, Thread thread, Throwable thrown) {
        Simulated self = self();
        if (self != null) {
            self.fail(thrown);
        }
        return self != null;
    }

    public static void onExit() {
        Simulated self = self();
        if (self != null) {
            self.onExit();
        }
    }

    /** Stands where the JDK is about to throw {@code InterruptedException}, and so has left its queues in order. */
    public static void dieIfKilled() {
        Simulated self = self();
        if (self != null) {
            self.dieIfKilled();
        }
    }

    // ---- Pools

    public static void own(Object pool) {
        Simulated self = self();
        if (self != null) {
            self.own(pool);
        }
    }

    public static Object twin(Object pool) {
        Simulated self = self();
        return self == null ? pool : self.twin(pool);
    }

    public static void awaitTask() {
        setIdle(true);
    }

    public static void gotTask() {
        setIdle(false);
    }

    private static void setIdle(boolean idle) {
        Simulated self = self();
        if (self != null) {
            self.idleWorker = idle;
        }
    }

    /** Nobody may ever ask the future, and a failed assertion is never part of a program's plan. */
    public static void onSwallowed(Throwable thrown) {
        Simulated self = self();
        if (self != null && thrown instanceof AssertionError) {
            self.fail(thrown);
        }
    }

    public static void onSwallowed(Object future, Throwable thrown) {
        onSwallowed(thrown);
    }

    public static void onSwallowed(Object subscription, Object subscriber, Throwable thrown) {
        onSwallowed(thrown);
    }

    public static int availableProcessors(Runtime runtime) {
        return self() == null ? runtime.availableProcessors() : PROCESSORS;
    }

    /** Gives the number of parts into which a parallel stream is cut. */
    public static int leafTarget(int real) {
        return self() == null ? real : 4 * (PROCESSORS - 1);
    }

    // ---- Randomness

    public static long random(long real) {
        Simulated self = self();
        return self == null ? real : self.nextLong();
    }

    public static int random(int real) {
        Simulated self = self();
        return self == null ? real : (int) self.nextLong() | 1;
    }

    public static int getProbe(int real) {
        Simulated self = self();
        return self == null ? real : self.probe;
    }

    public static int advanceProbe(int advanced) {
        Simulated self = self();
        if (self != null) {
            self.probe = advanced;
        }
        return advanced;
    }

    public static AtomicLong unseeded(AtomicLong state) {
        return new Unseeded(state.get());
    }

    public static AtomicLong seeded(AtomicLong state) {
        if (state instanceof Unseeded unseeded) {
            unseeded.seededSince = true;
        }
        return state;
    }

    /** Gives the state that a {@code Random} draws from. */
    public static AtomicLong stateOf(AtomicLong own) {
        return own instanceof Unseeded unseeded && !unseeded.seededSince ? seeder(own) : own;
    }

    /** Gives the state that new generators are seeded from. */
    public static AtomicLong seeder(AtomicLong shared) {
        Simulated self = self();
        return self == null ? shared : self.randomState();
    }

    public static boolean nextBytes(SecureRandom generator, byte[] bytes) {
        Simulated self = self();
        // That one repeats for a given seed, and programs count on it.
        if (self == null || "SHA1PRNG".equals(generator.getAlgorithm())) {
            return false;
        }
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = (byte) self.nextLong();
        }
        return true;
    }

    // ---- Hash order

    public static void hashing(@Nullable Object object) {
        Simulated self = stages.length == 0 || object == null || object instanceof String ? null : self();
        if (self != null && object != null) {
            self.chooseHash(object);
        }
    }

    /** Constants are hashed once for the whole JVM, so they are given their names' hashes everywhere. */
    public static int hashOfConstant(Object constant) {
        Internals.setHash(
                constant,
                31L * constant.getClass().getName().hashCode()
                        + ((Enum<?>) constant).name().hashCode());
        return System.identityHashCode(constant);
    }

    public static long salt(long real) {
        Simulated self = self();
        return self == null ? real : self.salt();
    }

    public static boolean reverse(boolean real) {
        Simulated self = self();
        return self == null ? real : (self.salt() & 1) == 0;
    }

    // ---- Names, which go past the JDK's cache since each simulation has its own

    public static boolean isSimulated() {
        return self() != null;
    }

    public static InetAddress[] addressesOf(String name) throws UnknownHostException {
        return new InetAddress[] {Objects.requireNonNull(self()).resolve(name)};
    }

    public static InetAddress localHost() throws UnknownHostException {
        Simulated self = Objects.requireNonNull(self());
        return self.resolve(self.hostName());
    }

    /** There are no reverse records, as in many clusters. */
    public static String nameOf(InetAddress address) {
        return address.getHostAddress();
    }

    // ---- What cannot be simulated

    public static void socket() {
        refuse("a socket or a selector cannot be simulated; talk over RDMA, or give the test a stand-in for it");
    }

    public static void childProcess() {
        refuse("a child process cannot be simulated; start it with NativePrograms, or give the test a stand-in for it");
    }

    public static void exitOfTheJvm() {
        refuse("System.exit would end the tests' JVM; throw instead, or end the host with Simulation.kill");
    }

    public static void outsideEvent() {
        refuse(
                "a wait for the file system or for asynchronous I/O cannot be simulated; give the test a stand-in for it");
    }

    private static void refuse(String what) {
        Simulated self = self();
        if (self != null) {
            self.refuse(what);
        }
    }
}
