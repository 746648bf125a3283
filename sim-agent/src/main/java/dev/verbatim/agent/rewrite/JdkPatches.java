package dev.verbatim.agent.rewrite;

import static dev.verbatim.agent.rewrite.Patch.answer;
import static dev.verbatim.agent.rewrite.Patch.aside;
import static dev.verbatim.agent.rewrite.Patch.call;
import static dev.verbatim.agent.rewrite.Patch.first;
import static dev.verbatim.agent.rewrite.Patch.instead;
import static dev.verbatim.agent.rewrite.Patch.last;
import static dev.verbatim.agent.rewrite.Patch.read;
import static dev.verbatim.agent.rewrite.Patch.twin;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The changes to JDK 25. They name its private members, so each must be seen to apply. */
final class JdkPatches {
    private static final String O = "Ljava/lang/Object;";
    private static final String T = "Ljava/lang/Thread;";
    private static final String THROWN = "Ljava/lang/Throwable;";
    private static final String STATE =
            "(Ljava/util/concurrent/atomic/AtomicLong;)Ljava/util/concurrent/atomic/AtomicLong;";
    private static final String TWIN = "twin(" + O + ")" + O;
    private static final String CONCURRENT = "java/util/concurrent/";

    /** In these, monitors and clocks are rewritten as in the program. To look through whole packages would slow the start. */
    private static final Set<String> WITH_MONITORS_OR_CLOCKS = new HashSet<>();

    /** In these, an object is given its identity hash before it is asked for it. */
    private static final Set<String> HASHING = Set.of(
            "java/lang/Object",
            "java/util/HashMap",
            "java/util/IdentityHashMap",
            "java/util/WeakHashMap",
            "java/util/Objects",
            "java/util/ImmutableCollections$SetN",
            "java/util/ImmutableCollections$MapN",
            CONCURRENT + "ConcurrentHashMap");

    private static final Map<String, List<Patch>> BY_CLASS = new HashMap<>();

    static {
        monitorsAndClocks();
        add("java/lang/ClassLoader", aside("loadClass(Ljava/lang/String;)"));
        add(
                "java/lang/invoke/MethodHandleNatives",
                aside("linkCallSite|linkDynamicConstant|linkMethod|linkMethodHandleConstant|findMethodHandleType"));
        threads();
        pools();
        randomness();
        add(
                "java/net/InetAddress",
                answer("getAllByName0(Ljava/lang/String;Z)", "addressesOf(Ljava/lang/String;)[Ljava/net/InetAddress;"),
                answer("getLocalHost", "localHost()Ljava/net/InetAddress;"),
                answer("getHostFromNameService", "nameOf(Ljava/net/InetAddress;)Ljava/lang/String;"));
        refusals();
    }

    private JdkPatches() {}

    private static void monitorsAndClocks() {
        rewrite(CONCURRENT, """
                AbstractExecutorService CompletableFuture CompletableFuture$Signaller ConcurrentHashMap CopyOnWriteArrayList \
                CopyOnWriteArrayList$COWSubList CopyOnWriteArrayList$Reversed CopyOnWriteArrayList$Reversed$DescendingIterator \
                CopyOnWriteArrayList$Reversed$DescendingListIterator DelayScheduler Exchanger Executors ForkJoinPool ForkJoinTask \
                FutureTask LinkedTransferQueue$DualNode Phaser Phaser$QNode ScheduledThreadPoolExecutor \
                ScheduledThreadPoolExecutor$ScheduledFutureTask SubmissionPublisher$BufferedSubscription ThreadPerTaskExecutor \
                TimeUnit atomic/Striped64 locks/AbstractQueuedLongSynchronizer locks/AbstractQueuedLongSynchronizer$ConditionObject \
                locks/AbstractQueuedSynchronizer locks/AbstractQueuedSynchronizer$ConditionObject locks/StampedLock""");
        rewrite("java/util/", "Timer Timer$ThreadReaper TimerThread TimerTask Date GregorianCalendar");
        rewrite("java/time/", "Clock$SystemClock Clock$SystemInstantSource");
        rewrite("sun/util/locale/provider/", "CalendarProviderImpl");
    }

    private static void rewrite(String prefix, String names) {
        for (String name : names.split(" ", -1)) {
            WITH_MONITORS_OR_CLOCKS.add(prefix + name);
        }
    }

    private static void threads() {
        Patch state = last("threadState", "state(Ljava/lang/Thread$State;" + T + ")Ljava/lang/Thread$State;");
        add(
                "java/lang/Thread",
                call("start0", "start0(" + T + ")V"),
                call("joinNanos", "joinNanos(" + T + "J)Z"),
                instead("join(J)", "join(" + T + "J)Z"),
                instead("sleepNanos", "sleep(J)Z"),
                instead("interrupt", "interrupt(" + T + ")Z"),
                instead("dispatchUncaughtException", "uncaught(" + T + THROWN + ")Z"),
                last("isInterrupted", "isInterrupted(Z" + T + ")Z"),
                last("isAlive", "isAlive(Z" + T + ")Z"),
                state,
                last("exit", "onExit()V"));
        add(
                "java/lang/VirtualThread",
                instead("externalSubmitRunContinuationOrThrow", "start(" + T + ")Z"),
                instead("interrupt", "interrupt(" + T + ")Z"),
                last("isInterrupted", "isInterrupted(Z" + T + ")Z"),
                state,
                last("run(Ljava/lang/Runnable;)", "onExit()V"));
        add("java/lang/ThreadGroup", instead("uncaughtException", "untaken(" + O + T + THROWN + ")Z"));
        add("java/lang/InterruptedException", last("<init>", "dieIfKilled()V"));
        add(
                CONCURRENT + "locks/LockSupport",
                instead("park()", "park()Z"),
                instead("park(L", "park(" + O + ")Z"),
                instead("parkNanos(J", "parkNanos(J)Z"),
                instead("parkNanos(L", "parkNanos(" + O + "J)Z"),
                instead("parkUntil(J", "parkUntil(J)Z"),
                instead("unpark", "unpark(" + T + ")Z"));
        add("java/time/Clock", last("currentInstant", "instant(Ljava/time/Instant;)Ljava/time/Instant;"));
        add(
                "java/io/ObjectStreamClass",
                new Patch(
                        Patch.Kind.CALL,
                        "computeDefaultSUID",
                        "java/lang/reflect/Member.getModifiers",
                        "getModifiers(Ljava/lang/reflect/Member;)I"));
    }

    private static void pools() {
        Patch park = call("jdk/internal/misc/Unsafe.park", "park(" + O + "ZJ)V");
        Patch unpark = call("jdk/internal/misc/Unsafe.unpark", "unpark(" + O + O + ")V");
        Patch own = last("<init>", "own(" + O + ")V");
        add(
                CONCURRENT + "ThreadPoolExecutor",
                twin("*"),
                own,
                first("getTask", "awaitTask()V"),
                last("getTask", "gotTask()V"));
        add(CONCURRENT + "ScheduledThreadPoolExecutor", twin("*"));
        add(
                CONCURRENT + "ForkJoinPool",
                twin("*"),
                own,
                park,
                unpark,
                read("commonQueue|helpQuiescePool|getCommonPoolParallelism", "common", TWIN));
        add(CONCURRENT + "DelayScheduler", park, unpark);
        add(
                CONCURRENT + "ForkJoinTask",
                read("*", "common", TWIN),
                first("trySetThrown", "onSwallowed(" + O + THROWN + ")V"));
        add(CONCURRENT + "FutureTask", first("setException", "onSwallowed(" + O + THROWN + ")V"));
        add(
                CONCURRENT + "CompletableFuture",
                read("arrangeTimeout", "ASYNC_POOL", TWIN),
                first("completeExceptionally", "onSwallowed(" + O + THROWN + ")V"),
                first("encodeThrowable", "onSwallowed(" + THROWN + ")V"));
        add(CONCURRENT + "CompletableFuture$DelayedExecutor", read("execute", "ASYNC_POOL", TWIN));
        add(
                CONCURRENT + "SubmissionPublisher$BufferedSubscription",
                first("handleOnNext", "onSwallowed(" + O + O + THROWN + ")V"));
        add("java/util/stream/AbstractTask", read("*", "LEAF_TARGET", "leafTarget(I)I"));
        add("java/util/Timer", twin("sched|cancel|purge"), own);
    }

    private static void randomness() {
        add(
                "java/util/Random",
                new Patch(Patch.Kind.FIELD, "<init>()", "seed", "unseeded" + STATE),
                read("next", "seed", "stateOf" + STATE),
                read("setSeed", "seed", "seeded" + STATE));
        add(
                CONCURRENT + "ThreadLocalRandom",
                last("nextSeed", "random(J)J"),
                last("nextSecondarySeed", "random(I)I"),
                last("getProbe", "getProbe(I)I"),
                last("advanceProbe", "advanceProbe(I)I"));
        add("java/util/SplittableRandom", read("*", "defaultGen", "seeder" + STATE));
        add("jdk/internal/random/L32X64MixRandom", read("*", "defaultGen", "seeder" + STATE));
        add("java/security/SecureRandom", instead("nextBytes([B)", "nextBytes(Ljava/security/SecureRandom;[B)Z"));
        add("java/lang/Enum", new Patch(Patch.Kind.CALL, "hashCode", "identityHashCode", "hashOfConstant(" + O + ")I"));
        Patch reverse = read("*", "REVERSE", "reverse(Z)Z");
        for (String iterator : List.of("SetN$SetNIterator", "MapN$MapNIterator")) {
            add("java/util/ImmutableCollections$" + iterator, reverse, read("*", "SALT32L", "salt(J)J"));
        }
        add("java/util/ImmutableCollections$Set12", reverse);
        add("java/util/ImmutableCollections$Set12$1", reverse);
    }

    private static void refusals() {
        add("sun/nio/ch/Net", first("socket|serverSocket|connect", "socket()V"));
        add("sun/nio/ch/UnixDomainSockets", first("socket", "socket()V"));
        add("sun/nio/ch/NioSocketImpl", first("read|write|accept", "socket()V"));
        add("sun/nio/ch/SocketChannelImpl", first("read|write", "socket()V"));
        add("sun/nio/ch/ServerSocketChannelImpl", first("accept", "socket()V"));
        add("sun/nio/ch/DatagramChannelImpl", first("receive|send|blockingReceive", "socket()V"));
        add("sun/nio/ch/SelectorImpl", first("lockAndDoSelect", "socket()V"));
        add("java/lang/ProcessBuilder", first("start", "childProcess()V"));
        add("java/lang/Runtime", first("exit|halt", "exitOfTheJvm()V"));
        add("sun/nio/fs/AbstractWatchService", first("<init>|take", "outsideEvent()V"));
        add("sun/nio/ch/AsynchronousFileChannelImpl", first("read|write|lock", "outsideEvent()V"));
        add("sun/nio/ch/AsynchronousChannelGroupImpl", first("<init>", "outsideEvent()V"));
    }

    private static void add(String type, Patch... patches) {
        BY_CLASS.put(type, List.of(patches));
    }

    static Set<String> patchedClasses() {
        return BY_CLASS.keySet();
    }

    static List<Patch> of(String type) {
        return BY_CLASS.getOrDefault(type, List.of());
    }

    static boolean hasMonitorsOrClocks(String type) {
        return type.startsWith("java/util/Collections$Synchronized") || WITH_MONITORS_OR_CLOCKS.contains(type);
    }

    static boolean hashes(String type) {
        return HASHING.contains(type);
    }
}
