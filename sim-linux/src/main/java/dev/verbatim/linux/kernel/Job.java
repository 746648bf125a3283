package dev.verbatim.linux.kernel;

import dev.verbatim.linux.file.Remarks;
import dev.verbatim.linux.process.Family;
import dev.verbatim.linux.process.ProcFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** One command on its host, as the {@link Kernel} sees it. */
public final class Job {
    private static final long LISTENING_PATIENCE_NANOS = 20_000_000;
    private static final long WAITING_PATIENCE_NANOS = 250_000_000;

    private static final long SPINNING_PATIENCE_NANOS = 1_000_000_000;

    public final Remarks remarks = new Remarks();

    final int number;
    final LinuxHost host;
    final Family family;
    private final @Nullable Path output;
    private @Nullable String keptOutput;

    /** Whether the JVM has tried its memory. */
    boolean reached;

    /** Whether its commands on devices were seen to wait for something. */
    boolean polls;

    private boolean listens;
    private long listensSinceNanos;
    long calls;
    long busyAtNanos = System.nanoTime();

    /** For how long lockstep waits for it to make a call or to sleep. */
    long patienceNanos = 400_000_000;

    Job(int number, LinuxHost host, @Nullable Path output, Function<Job, Family> start) {
        this.number = number;
        this.host = host;
        this.output = output;
        this.family = start.apply(this);
    }

    public int pid() {
        return family.pid();
    }

    public OptionalInt status() {
        return family.status();
    }

    public String whyNotStarted() {
        return family.whyNotStarted();
    }

    public boolean isGone() {
        return family.isGone();
    }

    /** Returns how many of its commands on devices did something. */
    public long calls() {
        return calls;
    }

    public boolean listensOn(int port) {
        return host.door.listensOn(port) || ProcFiles.listensOnTcp(port);
    }

    void onListen() {
        listensSinceNanos = listens ? listensSinceNanos : System.nanoTime();
        listens = true;
    }

    /** Guesses whether it now waits for a peer. One that has not listened may only be slow to start. */
    boolean isWaiting(IntPredicate inCall) {
        long now = System.nanoTime();
        if (!polls && (!family.isAsleep(inCall) || (!listens && family.isNapping()))) {
            busyAtNanos = now;
        }
        return now - busyAtNanos >= (listens ? LISTENING_PATIENCE_NANOS : WAITING_PATIENCE_NANOS)
                || (listens && now - listensSinceNanos >= SPINNING_PATIENCE_NANOS);
    }

    public List<String> describeQueues() {
        return host.describeQueues();
    }

    public boolean isOnDeadHost() {
        return host.door.isDown();
    }

    /** Reads its output before the file is deleted. */
    void keepOutput() {
        keptOutput = output();
    }

    /** Returns what it has written to the streams that were not redirected. */
    public String output() {
        try {
            return keptOutput != null
                    ? keptOutput
                    : output == null ? "" : new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
