package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallGuard;
import dev.verbatim.verbs.inspect.Inspector;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in a program of {@link #size()} ranks, numbered from 0. The ranks exchange a few bytes and wait for
 * each other without using a device, which is enough to connect them; {@link Mesh} does that.
 *
 * {@snippet :
 * try (Host host = Verbs.open();
 *         Job job = Job.fromLauncher(host, timeout)) { // or LocalJob.join
 *     List<byte[]> addresses = job.exchange(qp.address().toBytes(), timeout);
 *     connectTo(addresses);
 *     job.barrier(timeout);
 * }
 * }
 *
 * <p>One thread uses a job at a time. {@link #exchange} and {@link #barrier} are <i>collective</i>: all ranks must call
 * them in the same order. They throw {@link VerbsException} with:
 *
 * <ul>
 *   <li>{@code TIMED_OUT} if a rank does not come in time;
 *   <li>{@code DISCONNECTED} if a rank has left a {@link LocalJob}, or the launcher has gone;
 *   <li>{@code INVALID} if the ranks made different calls, or the launcher answers wrongly;
 *   <li>{@code INTERRUPTED}.
 * </ul>
 *
 * <p>After any of these the ranks may be out of step, so further collective calls throw {@code IllegalStateException}, as
 * they do after {@link #close()}.
 */
public final class Job implements AutoCloseable {
    /** The most bytes that a rank gives to one exchange. */
    public static final int MAX_VALUE_BYTES = 64 * 1024;

    private final Host host;
    private final Membership membership;
    private final Selector selector;
    private final CallGuard guard;
    private long steps;
    private @Nullable Step unfinished;
    private boolean closed;

    private Job(Host host, Membership membership, Selector selector) {
        this.host = host;
        this.membership = membership;
        this.selector = selector;
        this.guard = new CallGuard(Inspector.of(host), "the job");
    }

    static Job open(Host host, Function<Waiter, Membership> joining) {
        Selector selector = host.openSelector();
        try {
            return new Job(host, joining.apply(new Waiter.Sleeping(host, selector)), selector);
        } catch (RuntimeException | Error e) {
            selector.close();
            throw e;
        }
    }

    /** Returns whether the environment shows that a PMI launcher started this process. */
    public static boolean isLaunched() {
        return LauncherAddress.isIn(System.getenv());
    }

    /**
     * Joins the job of the launcher that started this process, such as {@code mpiexec.hydra} or {@code srun --mpi=pmi2}.
     * A process can do this once. The launcher lives in real time, so the host must not be a simulated one.
     *
     * <p>A launcher that offers a descriptor rather than a port needs it to be the JVM's standard input: {@code bash -c
     * 'exec java ... <&$PMI_FD'}.
     *
     * @throws VerbsException {@code NOT_FOUND} without a launcher; {@code NOT_SUPPORTED} if its descriptor is not standard
     *     input; {@code UNREACHABLE}; and as a collective call does
     */
    public static Job fromLauncher(Host host, Duration timeout) {
        return fromLauncher(host, System.getenv(), timeout);
    }

    static Job fromLauncher(Host host, Map<String, String> environment, Duration timeout) {
        LauncherAddress address = LauncherAddress.in(environment);
        return open(host, waiter -> LaunchedMembership.join(address, Deadline.after(host, timeout), waiter));
    }

    /** Returns the host that this rank runs on. */
    public Host host() {
        return host;
    }

    /** Returns this rank's number. */
    public int rank() {
        return membership.rank();
    }

    /** Returns the number of ranks. */
    public int size() {
        return membership.size();
    }

    /**
     * Gives a value to all ranks, and waits for theirs.
     *
     * @return a copy of each rank's value, this one's included, by rank
     * @throws IllegalArgumentException for more than {@link #MAX_VALUE_BYTES}; the job stays usable
     */
    public List<byte[]> exchange(byte[] value, Duration timeout) {
        return collect(Step.Kind.EXCHANGE, value, Deadline.after(host, timeout), new Waiter.Sleeping(host, selector));
    }

    /** Waits until every rank has called this. No endpoint makes progress meanwhile; see {@link Mesh#barrier}. */
    public void barrier(Duration timeout) {
        collect(Step.Kind.BARRIER, new byte[0], Deadline.after(host, timeout), new Waiter.Sleeping(host, selector));
    }

    List<byte[]> collect(Step.Kind kind, byte[] value, Deadline deadline, Waiter waiter) {
        return take(kind, value, step -> membership.collect(step, value, deadline, waiter));
    }

    /** Does as {@link Membership#deal} does. */
    List<byte[]> deal(byte[] parts, Deadline deadline, Waiter waiter) {
        return take(Step.Kind.EXCHANGE, parts, step -> membership.deal(step, parts, deadline, waiter));
    }

    private List<byte[]> take(Step.Kind kind, byte[] value, Function<Step, List<byte[]>> call) {
        try (var _ = guard.enter()) {
            if (closed) {
                throw new IllegalStateException(this + " is closed");
            }
            if (unfinished != null) {
                throw new IllegalStateException(this + " is out of step, as it did not finish its " + unfinished);
            }
            if (value.length > MAX_VALUE_BYTES) {
                throw new IllegalArgumentException("a rank can exchange at most " + MAX_VALUE_BYTES + " bytes, not "
                        + value.length + "; send more over a channel");
            }
            Step step = new Step(++steps, kind);
            unfinished = step;
            if (Thread.currentThread().isInterrupted()) {
                // The last rank to arrive does not wait, and would never notice.
                throw new VerbsException(VerbsException.Reason.INTERRUPTED, this + " was interrupted at its " + step);
            }
            List<byte[]> values = call.apply(step);
            unfinished = null;
            return values;
        }
    }

    /** Leaves the job, without waiting for the other ranks. Closing twice is harmless. */
    @Override
    public void close() {
        try (var _ = guard.enter()) {
            if (!closed) {
                closed = true;
                try (selector) {
                    membership.leave();
                }
            }
        }
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of " + size();
    }
}
