package dev.verbatim.linux.kernel;

import static dev.verbatim.linux.abi.Linux.EAGAIN;
import static dev.verbatim.linux.abi.Linux.EBADF;
import static dev.verbatim.linux.abi.Linux.EMFILE;
import static dev.verbatim.linux.abi.Linux.ESRCH;
import static java.util.Objects.requireNonNull;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.cm.Aliases;
import dev.verbatim.linux.file.Command;
import dev.verbatim.linux.file.DeviceFile;
import dev.verbatim.linux.process.Call;
import dev.verbatim.linux.process.Family;
import dev.verbatim.linux.process.Poller;
import dev.verbatim.linux.process.Task;
import dev.verbatim.linux.time.Pacer;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.door.Door;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Serves programs in the kernel's place, one call at a time, on the thread that drives the simulation.
 *
 * <p>In lockstep, a call is served only while no thread can run, and which one depends only on the calls before it.
 */
public final class Kernel {
    private static final long TICK_NANOS = 5_000_000;
    private static final int TICKS_PER_SWEEP = 40;
    private static final long LOCKSTEP_LOOK_NANOS = 20_000;
    private static final long LEAST_PATIENCE_NANOS = 2_000_000;
    private static final long KILL_NANOS = 5_000_000_000L;

    /** In lockstep, programs have this many polls to find something else to do before a far timer fires. */
    private static final int FRUITLESS_TURNS = 16;

    /** The kernel's own errno for a call that is made again after a signal's handler, or else fails with EINTR. */
    private static final int ERESTARTSYS = 512;

    private static final Comparator<Caller> LEAST_RECENT = Comparator.<Caller>comparingLong(caller -> caller.servedAt)
            .thenComparingInt(caller -> caller.job.number)
            .thenComparingInt(caller -> caller.thread.id);

    private final Simulation simulation;
    private final boolean lockstep;
    private final Poller poller = new Poller();
    private final TemporaryFolder folder = new TemporaryFolder();
    private final Aliases aliases = new Aliases();
    private final Map<Host, LinuxHost> hosts = new LinkedHashMap<>();
    private final List<Job> jobs = new ArrayList<>();
    private final Map<Task, Caller> callers = new HashMap<>();
    private final List<Caller> inCall = new ArrayList<>();
    private @Nullable Pacer pacer;
    private long turns;
    private long ticks;
    private long pausesEnded;
    private long waitNanos;
    private int fruitless;
    private long digest;
    private long nextTickNanos;
    private long noisySinceNanos;
    private boolean stopping;

    public Kernel(Simulation simulation, boolean lockstep) {
        this.simulation = simulation;
        this.lockstep = lockstep;
    }

    /** Starts a command, and returns once it runs or has failed to. */
    public Job start(Host on, ProcessBuilder command) {
        Door door = Door.of(on);
        Pacer clock = pacer != null ? pacer : new Pacer(simulation, door, lockstep);
        pacer = clock;
        LinuxHost host = hosts.computeIfAbsent(
                on, _ -> new LinuxHost(door, new Sysfs(door, folder, "host" + hosts.size()), poller, aliases, clock));
        boolean keeps = command.redirectOutput().equals(ProcessBuilder.Redirect.PIPE)
                || (command.redirectError().equals(ProcessBuilder.Redirect.PIPE) && !command.redirectErrorStream());
        Path output = keeps ? folder.write("output" + jobs.size(), "") : null;
        File kept = output == null ? new File("/dev/null") : output.toFile();
        Job job = new Job(
                jobs.size(),
                host,
                output,
                self -> new Family(command, kept, lockstep, poller, call -> take(self, call)));
        jobs.add(job);
        while (!job.family.isLaunched()) {
            poller.await(LOCKSTEP_LOOK_NANOS);
        }
        return job;
    }

    /** Returns a hash of the order and the virtual times of the commands that did something, and of the simulation. */
    public long digest() {
        return digest ^ simulation.digest();
    }

    public boolean isWaiting(Job job) {
        return job.isWaiting(this::isInCall);
    }

    private boolean isInCall(int thread) {
        return inCall.stream().anyMatch(caller -> caller.thread.id == thread);
    }

    // ---- Taking calls. Only commands on devices wait for their turn.

    private void take(Job job, Call call) {
        try {
            if (!job.reached && !stopping) {
                job.reached = true;
                call.checkAccess();
            }
            switch (call.syscall) {
                case WRITE -> takeWrite(job, call);
                case LISTEN -> {
                    job.onListen();
                    call.pass();
                }
                default -> {
                    if (stopping) {
                        call.pass();
                    } else {
                        job.busyAtNanos = System.nanoTime();
                        job.host.serve(call);
                    }
                }
            }
        } catch (Errno refused) {
            // The libraries turn this into another errno.
            if (refused.number == EMFILE) {
                job.remarks.warn("a file could not be opened: " + refused.getMessage());
            }
            call.answer(-refused.number);
        }
    }

    private void takeWrite(Job job, Call call) {
        if (job.host.files.lastAt(call.thread, (int) call.argument(0)) instanceof DeviceFile file) {
            Caller caller = callers.computeIfAbsent(call.thread, thread -> new Caller(job, thread));
            // An exec leaves the number of a thread whose call it has cut short to another.
            inCall.remove(caller);
            caller.command = new Command(call, file, job.remarks);
            caller.waits = Caller.Wait.NOT;
            inCall.add(caller);
        } else {
            call.pass();
        }
    }

    // ---- Turns

    /** Notes that serving goes on after a break, whose real time is not the simulation's. */
    public void resume() {
        requireNonNull(pacer).restart();
        noisySinceNanos = System.nanoTime();
    }

    /** Serves one call, or moves time, or else waits a little for either. */
    public void turn() {
        if (System.nanoTime() >= nextTickNanos) {
            tick();
        }
        if (lockstep) {
            turnInLockstep();
        } else {
            turnFreely();
        }
    }

    private void turnFreely() {
        poller.await(waitNanos);
        releaseClosedFiles();
        waitNanos = Math.min(advance(true), TICK_NANOS);
        Caller next = next(Caller::isReady);
        if (next != null) {
            serve(next);
            waitNanos = Math.min(waitNanos, requireNonNull(pacer).patienceNanos());
        }
        long now = System.nanoTime();
        for (Caller caller : List.copyOf(inCall)) {
            if (caller.isReady()) {
                waitNanos = 0;
            } else if (caller.parkLeftNanos(now) == 0) {
                unpark(caller);
            } else {
                waitNanos = Math.min(waitNanos, caller.parkLeftNanos(now));
            }
        }
    }

    private void turnInLockstep() {
        boolean stirred = poller.await(waitNanos);
        if (stirred || !isQuiet()) {
            waitNanos = stirred ? 0 : LOCKSTEP_LOOK_NANOS;
            return;
        }
        waitNanos = 0;
        if (releaseClosedFiles()) {
            onProgress();
            return;
        }
        boolean stale = fruitless >= FRUITLESS_TURNS;
        Caller next = next(caller -> caller.isReady() || (stale && caller.waits == Caller.Wait.PARKED));
        Caller parked = next(caller -> caller.waits == Caller.Wait.PARKED);
        // Time moves only while each thread that polls is parked, and so at the same place in every run.
        if (next(Caller::isReady) == null || fruitless >= 4 * FRUITLESS_TURNS) {
            long idleNanos = advance(stale || parked == null);
            if (idleNanos == 0) {
                callers.values().forEach(caller -> caller.servedAt = 0);
                fruitless = 0;
                return;
            }
            waitNanos = next == null && parked == null ? Math.min(idleNanos, TICK_NANOS) : 0;
        }
        if (next != null && next.isReady()) {
            serve(next);
        } else if (parked != null) {
            unpark(parked);
        }
    }

    /** Looks twice, since a thread may wake one that has just been seen asleep. One that spins is given up on. */
    private boolean isQuiet() {
        long now = System.nanoTime();
        for (int look = 0; look < 2; look++) {
            for (Job job : jobs) {
                if (job.family.isAsleep(this::isInCall)) {
                    continue;
                }
                if (now - noisySinceNanos < job.patienceNanos) {
                    return false;
                }
                if (look == 0 && jobs.size() + callers.size() > 1 && hasWorkWaiting()) {
                    job.patienceNanos = Math.max(job.patienceNanos / 2, LEAST_PATIENCE_NANOS);
                    job.remarks.warn("it ran for long without a call or a sleep, as if it spun on memory; lockstep went"
                            + " on without it, so the run may not replay");
                }
            }
        }
        if (poller.await(0)) {
            return false;
        }
        noisySinceNanos = now;
        return true;
    }

    private boolean hasWorkWaiting() {
        return next(Caller::isReady) != null || requireNonNull(pacer).hasNearEvent();
    }

    private @Nullable Caller next(Predicate<Caller> eligible) {
        Caller best = null;
        for (Caller caller : inCall) {
            if (eligible.test(caller) && (best == null || LEAST_RECENT.compare(caller, best) < 0)) {
                best = caller;
            }
        }
        return best;
    }

    private boolean releaseClosedFiles() {
        boolean any = false;
        for (LinuxHost host : hosts.values()) {
            any |= host.files.releaseClosed();
        }
        return any;
    }

    private long advance(boolean farToo) {
        long idleNanos = requireNonNull(pacer).advance(farToo, this::arrivals);
        deliver();
        return idleNanos;
    }

    private long arrivals() {
        long sum = pausesEnded;
        for (LinuxHost host : hosts.values()) {
            sum += host.door.arrivals();
        }
        return sum;
    }

    private void deliver() {
        hosts.values().forEach(host -> host.files.deliver());
    }

    private void serve(Caller caller) {
        Command command = requireNonNull(caller.command);
        Door door = caller.job.host.door;
        boolean waited = caller.waits != Caller.Wait.NOT;
        caller.servedAt = ++turns;
        caller.waits = Caller.Wait.NOT;
        if (waited && !command.call.isWaiting()) {
            answer(caller, -ESRCH);
            return;
        }
        DeviceFile.Result result;
        door.setCallSite(CallSite.in(command));
        try {
            if (!caller.job.host.files.isOpen(command.file)) {
                throw new Errno(EBADF, "the device has been closed");
            }

            result = command.file.write(command);
        } catch (Errno refused) {
            refuse(caller, refused);
            return;
        } catch (VerbsException refused) {
            if (refused.reason() == VerbsException.Reason.INTERRUPTED) {
                throw refused;
            }
            refuse(caller, Errno.of(refused));
            return;
        } finally {
            door.setCallSite(null);
        }
        deliver();
        door.throwIfFailed();
        finish(caller, command, result);
    }

    private void refuse(Caller caller, Errno errno) {
        Command command = requireNonNull(caller.command);
        if (!command.file.equals(caller.job.host.files.at(caller.thread, (int) command.call.argument(0)))) {
            inCall.remove(caller);
            caller.pass();
            return;
        }
        if (errno.number != EAGAIN && !command.isProbe) {
            command.remarks.onRefusal(command, errno);
        }
        caller.job.polls |= errno.number == EAGAIN;
        requireNonNull(pacer).onWait(caller.thread);
        fruitless++;
        deliver();
        answer(caller, -errno.number);
        caller.job.host.door.throwIfFailed();
    }

    private void finish(Caller caller, Command command, DeviceFile.Result result) {
        Job job = caller.job;
        switch (result) {
            case DONE, POSTED -> {
                onProgress();
                job.calls++;
                job.polls = false;
                if (command.function().equals("rdma_listen")) {
                    job.onListen();
                }
                job.busyAtNanos = System.nanoTime();
                digest = (digest ^ simulation.nanoTime() ^ (long) job.number << 56) * 0x9E37_79B9_7F4A_7C15L
                        + command.function().hashCode();
                caller.forgetEmptyQueues();
                if (result == DeviceFile.Result.POSTED) {
                    requireNonNull(pacer).onPost(caller.thread);
                }
                answerAfterPause(caller, command, result);
            }
            case QUERIED -> {
                fruitless++;
                answer(caller, command.length());
            }
            case EMPTY -> {
                fruitless++;
                job.polls = true;
                if (!caller.parks(requireNonNull(command.polledQueue))) {
                    answer(caller, command.length());
                }
            }
            case BLOCKED -> {
                requireNonNull(pacer).onWait(caller.thread);
                caller.waits = Caller.Wait.BLOCKED;
            }
        }
    }

    /** A thread that has posted or found a completion may stand still for a while, as all else goes on. */
    private void answerAfterPause(Caller caller, Command command, DeviceFile.Result result) {
        boolean onDataPath = result == DeviceFile.Result.POSTED || command.polledQueue != null;
        long pauseNanos = onDataPath ? caller.job.host.door.strike(Fault.THREAD_PAUSE) : 0;
        if (pauseNanos == 0) {
            answer(caller, command.length());
            return;
        }
        caller.waits = Caller.Wait.PAUSED;
        requireNonNull(pacer).onWait(caller.thread);
        caller.job.host.door.after(pauseNanos, () -> {
            if (command.equals(caller.command)) {
                answer(caller, command.length());
                pausesEnded++;
            }
        });
    }

    private void onProgress() {
        fruitless = 0;
        if (lockstep) {
            requireNonNull(pacer).restart();
        }
    }

    /** Lets a parked poll return the nothing that it has written. Its next round parks at the same queue. */
    private void unpark(Caller caller) {
        Command command = requireNonNull(caller.command);
        caller.servedAt = ++turns;
        caller.forgetEmptyQueues();
        var _ = caller.parks(requireNonNull(command.polledQueue));
        answer(caller, command.length());
    }

    private void answer(Caller caller, long result) {
        inCall.remove(caller);
        caller.answer(result);
    }

    // ---- What is done now and then

    private void tick() {
        nextTickNanos = System.nanoTime() + TICK_NANOS;
        for (Caller caller : List.copyOf(inCall)) {
            if (caller.waits == Caller.Wait.BLOCKED) {
                hearSignals(caller);
            }
        }
        callers.values().removeIf(caller -> caller.command == null && caller.thread.process.hasEnded());
        jobs.stream().filter(job -> job.host.door.isDown() && !job.isGone()).forEach(job -> job.family.kill());
        if (++ticks % TICKS_PER_SWEEP == 0) {
            jobs.stream().filter(job -> !job.isGone()).forEach(job -> job.family.adoptOrphans());
        }
    }

    /** A trapped call is deaf to signals, so one that sleeps is ended here as the kernel would end it. */
    private void hearSignals(Caller caller) {
        boolean ofProcess = caller.thread.hasSignal(true);
        // A signal for the process that stays was meant for a thread that cannot take it; the first, if that may.
        boolean chosen = ofProcess
                && caller.sawSignal
                && (caller.thread.id == caller.thread.process.pid || !isInCall(caller.thread.process.pid));
        caller.sawSignal = ofProcess;
        if (chosen
                || caller.thread.hasSignal(false)
                || !requireNonNull(caller.command).call.isWaiting()) {
            answer(caller, -ERESTARTSYS);
        }
    }

    // ---- The end

    /** Kills a job's processes, waits for that, and returns their names. */
    public List<String> kill(Job job) {
        List<String> names = job.family.kill();
        for (long end = System.nanoTime() + KILL_NANOS; !job.isGone(); job.family.kill()) {
            if (System.nanoTime() > end) {
                job.remarks.warn("a process that it started could not be killed");
                break;
            }
            poller.await(TICK_NANOS);
        }
        return names;
    }

    /** Kills all that is left, and frees what it held. */
    public void stop() {
        stopping = true;
        // All at once, so that none reports the end of another.
        jobs.stream().filter(job -> !job.isGone()).forEach(job -> job.family.kill());
        jobs.stream().filter(job -> !job.isGone()).forEach(this::kill);
        jobs.forEach(job -> job.family.adoptOrphans());
        hosts.values().forEach(host -> host.files.releaseAll());
        poller.close();
        jobs.forEach(Job::keepOutput);
        folder.delete();
    }
}
