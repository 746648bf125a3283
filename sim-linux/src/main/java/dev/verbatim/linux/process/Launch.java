package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.ADDR_NO_RANDOMIZE;
import static dev.verbatim.linux.abi.Linux.O_APPEND;
import static dev.verbatim.linux.abi.Linux.O_CREAT;
import static dev.verbatim.linux.abi.Linux.O_RDONLY;
import static dev.verbatim.linux.abi.Linux.O_TRUNC;
import static dev.verbatim.linux.abi.Linux.O_WRONLY;
import static dev.verbatim.linux.abi.Linux.POSIX_SPAWN_SETSIGMASK;
import static dev.verbatim.linux.abi.Linux.PR_SET_NO_NEW_PRIVS;
import static dev.verbatim.linux.abi.Linux.SECCOMP_FILTER_FLAG_NEW_LISTENER;
import static dev.verbatim.linux.abi.Linux.SECCOMP_FILTER_FLAG_SPEC_ALLOW;
import static dev.verbatim.linux.abi.Linux.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
import static dev.verbatim.linux.abi.Linux.SECCOMP_SET_MODE_FILTER;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.linux.abi.Libc;
import dev.verbatim.linux.abi.Syscall;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Starts a command under the {@link Filter}. Java cannot run between fork and exec, so a thread of its own takes the
 * filter, spawns the command and ends. Its calls are trapped too, and must be served while it runs.
 */
public final class Launch {
    /** Room for a {@code posix_spawnattr_t}, a {@code posix_spawn_file_actions_t} or a {@code sigset_t}, which are opaque. */
    private static final int OPAQUE_BYTES = 1024;

    private static final int FILE_MODE = 0b110_110_110;

    /** The commands of the whole JVM whose status has yet to be taken.  */
    private static final Set<Integer> COMMANDS = ConcurrentHashMap.newKeySet();

    private static final AtomicInteger UNDER_WAY = new AtomicInteger();

    /** The filter's listener; it fails with a {@code VerbsException} that says why there can be none. */
    public final CompletableFuture<Integer> listener = new CompletableFuture<>();

    /** The process, or the negated errno if it could not be started. */
    public final CompletableFuture<Integer> pid = new CompletableFuture<>();

    private final Arena arena = Arena.ofAuto();
    private final long actions = allocate();
    private final long attributes = allocate();

    /**
     * @param kept the file that takes what the command does not redirect
     * @param fixedAddresses whether to turn off the randomisation of its address space
     */
    public Launch(ProcessBuilder command, Map<String, String> environment, File kept, boolean fixedAddresses) {
        redirect(command, kept);
        // The JVM's threads block SIGQUIT.
        Libc.call("posix_spawnattr_init", attributes);
        Libc.call("posix_spawnattr_setsigmask", attributes, allocate());
        Libc.call("posix_spawnattr_setflags", attributes, POSIX_SPAWN_SETSIGMASK);
        long file = string(command.command().getFirst());
        long arguments = strings(command.command());
        long variables = strings(environment.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList());
        MemorySegment filter = Filter.compile(arena);
        MemorySegment started = arena.allocate(JAVA_INT);
        UNDER_WAY.incrementAndGet();
        Thread.ofPlatform().daemon().name("verbatim-launch").start(() -> {
            try {
                if (fixedAddresses) {
                    Syscall.PERSONALITY.call(ADDR_NO_RANDOMIZE);
                }
                listener.complete(install(filter));
                int error = (int)
                        Libc.call("posix_spawnp", started.address(), file, actions, attributes, arguments, variables);
                if (error == 0) {
                    COMMANDS.add(started.get(JAVA_INT, 0));
                }
                pid.complete(error == 0 ? started.get(JAVA_INT, 0) : -error);
            } catch (RuntimeException | Error e) {
                listener.completeExceptionally(e);
                pid.completeExceptionally(e);
            } finally {
                UNDER_WAY.decrementAndGet();
                Libc.call("posix_spawn_file_actions_destroy", actions);
                Reference.reachabilityFence(arena);
            }
        });
    }

    /** Returns whether a child of the JVM may be a command, whose status only its own family may take. */
    static boolean isCommand(int child) {
        return UNDER_WAY.get() > 0 || COMMANDS.contains(child);
    }

    static void forget(int command) {
        COMMANDS.remove(command);
    }

    private static int install(MemorySegment filter) {
        Syscall.PRCTL.call(PR_SET_NO_NEW_PRIVS, 1);
        // Unless a call that has been received is safe from signals, its completion can be lost.
        int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER
                | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
                | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        long result = Syscall.SECCOMP.call(SECCOMP_SET_MODE_FILTER, flags, filter);
        if (result < 0) {
            throw Requirements.noListener((int) -result);
        }
        return (int) result;
    }

    private void redirect(ProcessBuilder command, File kept) {
        Libc.call("posix_spawn_file_actions_init", actions);
        redirect(0, command.redirectInput(), new File("/dev/null"));
        redirect(1, command.redirectOutput(), kept);
        if (command.redirectErrorStream()) {
            Libc.call("posix_spawn_file_actions_adddup2", actions, 1, 2);
        } else {
            redirect(2, command.redirectError(), kept);
        }
        for (int descriptor : ProcFiles.numbersIn("/proc/self/fd")) {
            if (descriptor > 2) {
                Libc.call("posix_spawn_file_actions_addclose", actions, descriptor);
            }
        }
        if (command.directory() != null) {
            Libc.call(
                    "posix_spawn_file_actions_addchdir_np",
                    actions,
                    string(command.directory().getPath()));
        }
    }

    private void redirect(int descriptor, ProcessBuilder.Redirect redirect, File inPlaceOfPipe) {
        if (redirect.type() != ProcessBuilder.Redirect.Type.INHERIT) {
            boolean replaces = redirect.type() == ProcessBuilder.Redirect.Type.WRITE;
            int flags = descriptor == 0 ? O_RDONLY : O_WRONLY | O_CREAT | (replaces ? O_TRUNC : O_APPEND);
            String path =
                    Objects.requireNonNullElse(redirect.file(), inPlaceOfPipe).getPath();
            Libc.call("posix_spawn_file_actions_addopen", actions, descriptor, string(path), flags, FILE_MODE);
        }
    }

    private long allocate() {
        return arena.allocate(OPAQUE_BYTES, Long.BYTES).address();
    }

    private long string(String text) {
        return arena.allocateFrom(text).address();
    }

    private long strings(List<String> texts) {
        long[] pointers = texts.stream().mapToLong(this::string).toArray();
        return arena.allocateFrom(JAVA_LONG, Arrays.copyOf(pointers, pointers.length + 1))
                .address();
    }
}
