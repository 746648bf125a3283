package dev.verbatim.linux.file;

import static dev.verbatim.linux.abi.Linux.ENOMEM;

import dev.verbatim.linux.abi.Errno;

/** Keeps programs from filling the JVM's heap with their objects and requests. */
public final class Heap {
    private static final double WORTH_COLLECTING = 0.85;
    private static final double FULL = 0.7;
    private static final long RETRY_NANOS = 1_000_000_000;

    private static volatile long fullAtNanos = System.nanoTime() - RETRY_NANOS;

    private Heap() {}

    /** Refuses a command that takes memory with {@code ENOMEM}, if little is left. */
    public static void ensureRoom() {
        if (System.nanoTime() - fullAtNanos >= RETRY_NANOS) {
            if (!isAbove(WORTH_COLLECTING)) {
                return;
            }
            System.gc();
            if (!isAbove(FULL)) {
                return;
            }
            fullAtNanos = System.nanoTime();
        }
        throw new Errno(ENOMEM, "the simulator's heap is nearly full; raise it, as with JAVA_OPTS=-Xmx8g");
    }

    private static boolean isAbove(double part) {
        Runtime jvm = Runtime.getRuntime();
        return jvm.totalMemory() - jvm.freeMemory() > part * jvm.maxMemory();
    }
}
