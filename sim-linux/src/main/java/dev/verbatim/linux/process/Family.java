package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.ENOENT;
import static dev.verbatim.linux.abi.Linux.EPOLLIN;
import static dev.verbatim.linux.abi.Linux.EPOLLONESHOT;
import static dev.verbatim.linux.abi.Linux.PR_SET_CHILD_SUBREAPER;
import static dev.verbatim.linux.abi.Linux.SECCOMP_IOCTL_NOTIF_RECV;
import static dev.verbatim.linux.abi.Linux.SIGKILL;
import static dev.verbatim.linux.abi.Linux.WNOHANG;

import dev.verbatim.linux.abi.Libc;
import dev.verbatim.linux.abi.LinuxStructs.Notification;
import dev.verbatim.linux.abi.Syscall;
import dev.verbatim.verbs.VerbsException;
import java.io.File;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One command's process and all its descendants, which share a filter. They are found by their calls, by their parents,
 * and, once they are orphans that the JVM has adopted, by a mark in their environment.
 */
public final class Family {
    private static final String MARK = "VERBATIM_RUN";
    private static final int JVM = (int) ProcessHandle.current().pid();
    private static final AtomicInteger STARTED = new AtomicInteger();

    /** The ioctl and the flag, of Linux 6.6, by which a call and its answer stay on one processor. */
    private static final long SET_FLAGS = 0x40082104L;

    private static final int SYNC_WAKE_UP = 1;
    private static final int SIGNAL_BITS = 0x7F;
    private static final int KILLED_BY_SIGNAL = 128;
    private static final int NOT_FOUND = 127;
    private static final int NOT_EXECUTABLE = 126;

    private final Poller poller;
    private final Consumer<Call> calls;
    private final Launch launch;
    private final int listener;

    // Of one length, so that it does not move the stack from one run to the next.
    private final String mark = "%08x%08x".formatted(JVM, STARTED.incrementAndGet());
    private final Map<Integer, Tracee> processes = new HashMap<>();
    private final Map<Integer, Task> threads = new HashMap<>();

    /** Those that have ended under a parent that may yet leave them to the JVM. */
    private final List<Tracee> unreaped = new ArrayList<>();

    private int first;
    private OptionalInt status = OptionalInt.empty();
    private String whyNotStarted = "";
    private boolean gone;
    private int[] lastThreads = {};
    private boolean lastThreadsWereHeld;

    /**
     * Starts a command. Its calls go to the consumer as the poller finds them.
     *
     * @throws VerbsException {@code NOT_SUPPORTED} if the machine does not allow it
     */
    public Family(ProcessBuilder command, File kept, boolean fixedAddresses, Poller poller, Consumer<Call> calls) {
        this.poller = poller;
        this.calls = calls;
        // Yama lets only an ancestor reach a process's memory.
        Syscall.PRCTL.call(PR_SET_CHILD_SUBREAPER, 1);
        Map<String, String> environment = new TreeMap<>(command.environment());
        environment.put(MARK, mark);
        this.launch = new Launch(command, environment, kept, fixedAddresses);
        try {
            this.listener = launch.listener.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof VerbsException refusal ? refusal : e;
        }
        Syscall.IOCTL.call(listener, SET_FLAGS, SYNC_WAKE_UP);
        poller.add(listener, EPOLLIN, this::receive);
    }

    /** Returns whether the command has been started, or has failed to be. Until then the poller must be kept going. */
    public boolean isLaunched() {
        if (first == 0 && launch.pid.isDone()) {
            first = launch.pid.join();
            if (first < 0) {
                status = OptionalInt.of(first == -ENOENT ? NOT_FOUND : NOT_EXECUTABLE);
                whyNotStarted = Libc.describe(-first);
            } else if (process(first) == null) {
                throw new IllegalStateException("process " + first + " cannot be watched; raise ulimit -n");
            }
            List.copyOf(unreaped).forEach(this::reap);
        }
        return first != 0;
    }

    public int pid() {
        return first;
    }

    /** Returns the status of the first process, as a shell gives it, once that has ended. */
    public OptionalInt status() {
        return status;
    }

    /** Returns why the command could not be started, or nothing. */
    public String whyNotStarted() {
        return whyNotStarted;
    }

    /** Returns whether the last descendant has ended. */
    public boolean isGone() {
        return gone && status.isPresent() && processes.isEmpty();
    }

    private void receive(int events) {
        if ((events & EPOLLIN) == 0) {
            gone = true;
            poller.close(listener);
            return;
        }
        lastThreadsWereHeld = false;
        MemorySegment notification = Notification.STRUCT.create();
        if (Syscall.IOCTL.call(listener, SECCOMP_IOCTL_NOTIF_RECV, notification) == 0) {
            Task thread = thread(Notification.PID.getInt(notification));
            if (thread == null) {
                Call.pass(listener, Notification.ID.get(notification));
            } else {
                calls.accept(new Call(listener, notification, thread));
            }
        }
    }

    /** Returns null for the thread that launches the command, and for one that has been killed. */
    private @Nullable Task thread(int id) {
        Task known = threads.get(id);
        // Numbers are used again.
        if (known != null && Syscall.TGKILL.call(known.process.pid, id, 0) == 0) {
            return known;
        }
        int pid = ProcFiles.field(ProcFiles.read("/proc/" + id + "/status"), "Tgid")
                .map(Integer::parseInt)
                .orElse(JVM);
        Tracee process = pid == JVM ? null : process(pid);
        return process == null ? null : threads.compute(id, (_, _) -> new Task(id, process));
    }

    private @Nullable Tracee process(int pid) {
        Tracee known = processes.get(pid);
        if (known != null) {
            return known;
        }
        long pidfd = Syscall.PIDFD_OPEN.call(pid, 0);
        if (pidfd < 0) {
            return null;
        }
        Tracee process = new Tracee(pid, (int) pidfd);
        processes.put(pid, process);
        poller.add(process.pidfd, EPOLLIN | EPOLLONESHOT, _ -> {
            processes.remove(pid);
            threads.values().removeIf(thread -> thread.process.equals(process));
            unreaped.add(process);
            List.copyOf(unreaped).forEach(this::reap);
        });
        return process;
    }

    private void reap(Tracee process) {
        int[] code = new int[1];
        boolean exists = Syscall.PIDFD_SEND_SIGNAL.call(process.pidfd, 0) == 0;
        if (first == 0
                || (exists && Syscall.WAIT4.call(process.pid, MemorySegment.ofArray(code), WNOHANG) != process.pid)) {
            return;
        }
        if (exists && process.pid == first && status.isEmpty()) {
            Launch.forget(first);
            int signal = code[0] & SIGNAL_BITS;
            status = OptionalInt.of(signal != 0 ? KILLED_BY_SIGNAL + signal : code[0] >> Byte.SIZE);
        }
        unreaped.remove(process);
        process.ended = true;
        poller.close(process.pidfd);
    }

    /** Returns the processes that are alive, in the order of their numbers. */
    private List<Tracee> members() {
        ArrayDeque<Tracee> parents = new ArrayDeque<>(processes.values());
        while (!parents.isEmpty()) {
            ProcFiles.children(parents.remove().pid)
                    .filter(child -> !processes.containsKey(child) && !hasEnded(child))
                    .mapToObj(this::process)
                    .filter(Objects::nonNull)
                    .forEach(parents::add);
        }
        return List.copyOf(new TreeMap<>(processes).values());
    }

    private boolean hasEnded(int pid) {
        return unreaped.stream().anyMatch(process -> process.pid == pid);
    }

    /** Finds the orphans that have made no call, and reaps those that have ended unseen. */
    public void adoptOrphans() {
        int ownFilters = filters(JVM);
        for (int child : ProcFiles.children(JVM).toArray()) {
            if (ProcFiles.read("/proc/" + child + "/environ").contains(MARK + "=" + mark)) {
                var _ = process(child);
            } else if (filters(child) > ownFilters && !Launch.isCommand(child)) {
                Syscall.WAIT4.call(child, 0, WNOHANG);
            }
        }
        List.copyOf(unreaped).forEach(this::reap);
    }

    private static int filters(int pid) {
        return ProcFiles.field(ProcFiles.read("/proc/" + pid + "/status"), "Seccomp_filters")
                .map(Integer::parseInt)
                .orElse(0);
    }

    /** Returns whether no thread can run. Those that are known to be in a call cannot. */
    public boolean isAsleep(IntPredicate inCall) {
        // Threads that are all held make no others, so /proc need not be read again.
        if (lastThreads.length > 0
                && lastThreadsWereHeld
                && Arrays.stream(lastThreads).allMatch(inCall)) {
            return true;
        }
        lastThreads = members().stream()
                .flatMapToInt(process -> Arrays.stream(ProcFiles.threads(process.pid)))
                .toArray();
        lastThreadsWereHeld = Arrays.stream(lastThreads).allMatch(inCall);
        return Arrays.stream(lastThreads)
                .allMatch(thread -> inCall.test(thread) || "SZXTt".indexOf(ProcFiles.state(thread)) >= 0);
    }

    /** Returns whether the first thread of some process sleeps for a set time, rather than until something happens. */
    public boolean isNapping() {
        return members().stream()
                .map(process -> ProcFiles.read("/proc/" + process.pid + "/syscall"))
                .anyMatch(call -> call.startsWith(Syscall.CLOCK_NANOSLEEP.number() + " ")
                        || call.startsWith(Syscall.NANOSLEEP.number() + " "));
    }

    /** Kills the processes that can be found now, and returns their names. */
    public List<String> kill() {
        adoptOrphans();
        List<Tracee> members = members();
        List<String> names = members.stream().map(Tracee::name).toList();
        members.forEach(process -> Syscall.PIDFD_SEND_SIGNAL.call(process.pidfd, SIGKILL));
        return names;
    }
}
