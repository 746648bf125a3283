package dev.verbatim.linux;

import dev.verbatim.linux.kernel.Job;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A command that {@link NativePrograms} has started, with all its descendants. Each {@code await} serves all programs. */
public final class NativeProgram {
    private static final long LOOK_NANOS = 2_000_000;

    private final NativePrograms programs;
    private final Job job;
    private final String host;
    private final String name;
    private boolean noticed;

    NativeProgram(NativePrograms programs, Job job, String host, String name) {
        this.programs = programs;
        this.job = job;
        this.host = host;
        this.name = name;
    }

    /** Returns the number of its first process, or a negative one if it could not be started. */
    public long pid() {
        return job.pid();
    }

    /** Returns the status of its first process, once that has ended: 128 and the signal's number if one ended it. */
    public OptionalInt status() {
        noticed |= job.status().isPresent();
        return job.status();
    }

    /** Returns whether any of its processes is left. */
    public boolean isAlive() {
        return !job.isGone();
    }

    /**
     * Runs until its first process has ended, and returns its {@link #status()}.
     *
     * @throws VerbsException {@code TIMED_OUT}, or as {@link NativePrograms#runUntil} does
     */
    public int awaitExit(Duration timeout) {
        if (!programs.runUntil(() -> job.status().isPresent(), timeout)) {
            throw new VerbsException(
                    VerbsException.Reason.TIMED_OUT,
                    describe() + " after " + timeout + "\n"
                            + queues().stream().map(line -> line + "\n").collect(Collectors.joining()) + output());
        }
        return status().orElseThrow();
    }

    /**
     * Runs until it seems to wait for a peer, or has ended. It does once it has listened and is idle, or has been idle for a
     * quarter of a second.
     *
     * @return false if the time ran out first
     */
    public boolean awaitIdle(Duration timeout) {
        return await(() -> programs.isWaiting(job), timeout);
    }

    /**
     * Runs until its host's connection manager, or any TCP socket of the machine, listens on a port, or it has ended.
     *
     * @return false if the time ran out first
     */
    public boolean awaitListening(int port, Duration timeout) {
        return await(() -> job.listensOn(port), timeout);
    }

    /** The condition reads /proc, which is too slow to do at every call. */
    private boolean await(BooleanSupplier condition, Duration timeout) {
        long[] lookedAt = {System.nanoTime()};
        return programs.runUntil(
                () -> {
                    if (job.isGone() || job.status().orElse(0) != 0) {
                        return true;
                    }
                    if (System.nanoTime() - lookedAt[0] < LOOK_NANOS) {
                        return false;
                    }
                    lookedAt[0] = System.nanoTime();
                    return condition.getAsBoolean();
                },
                timeout);
    }

    /** Kills all its processes, and returns their names. Peers then see what they would on hardware. */
    public List<String> kill() {
        noticed |= job.status().isEmpty();
        return programs.kill(job);
    }

    /** Returns, as UTF-8, what it has written so far to the streams that were left as pipes. */
    public String output() {
        return job.output();
    }

    /** Returns how many of its calls on devices did something; queries and empty polls do not count. */
    public long calls() {
        return job.calls();
    }

    /** Returns why calls, requests and connections of its failed, as far as an errno or a status cannot say. */
    public List<String> errors() {
        return job.whyNotStarted().isEmpty()
                ? job.remarks.errors()
                : List.of("it could not be started: " + job.whyNotStarted());
    }

    /** Says what the queues of its host hold and wait for, which may explain why it does not end. */
    public List<String> queues() {
        return job.describeQueues();
    }

    /** Returns what its run could not simulate, control or finish. */
    public List<String> warnings() {
        return job.remarks.warnings();
    }

    boolean hasFailedUnnoticed() {
        return !noticed && job.status().orElse(0) != 0 && !job.isOnDeadHost();
    }

    String describe() {
        String state =
                job.status().isPresent() ? " ended with status " + job.status().getAsInt() : " is still running";
        return Stream.concat(Stream.of(this + state), errors().stream()).collect(Collectors.joining("; "));
    }

    @Override
    public String toString() {
        return name + " on " + host;
    }
}
