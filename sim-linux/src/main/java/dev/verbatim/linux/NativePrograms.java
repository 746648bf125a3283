package dev.verbatim.linux;

import static java.util.Objects.requireNonNull;

import dev.verbatim.linux.kernel.Job;
import dev.verbatim.linux.kernel.Kernel;
import dev.verbatim.linux.process.Requirements;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.door.Door;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs programs that use libibverbs and librdmacm, unchanged, on the hosts of a {@link Simulation}.
 *
 * {@snippet :
 * try (Simulation sim = Simulation.builder().profile(DeviceProfile.infiniBand()).build();
 *         NativePrograms programs = NativePrograms.on(sim)) {
 *     sim.spawnDaemon("server", host -> myServer(host));
 *     NativeProgram client = programs.start("client", "./my-client", "127.0.0.1");
 *     assertEquals(0, client.awaitExit(Duration.ofSeconds(30)), client::output);
 * }
 * }
 *
 * <p>Programs are served only while {@link #runUntil} or one of their {@code await} methods runs. Those drive the
 * simulation too, its Java bodies included, and throw its failure as {@link Simulation#run()} would. Virtual time then
 * keeps pace with real time, so a body's time-outs cost what they say. Only the thread that drives the simulation may use
 * this. It makes the JVM adopt orphaned descendants, and needs {@code --enable-native-access}.
 */
public final class NativePrograms implements AutoCloseable {
    private final Simulation simulation;
    private final Kernel kernel;
    private final List<NativeProgram> programs = new ArrayList<>();
    private final Thread shutdownHook = new Thread(this::stopAtShutdown, "verbatim-programs");

    /** Held while programs are served, so that the JVM's shutdown can take over between two turns. */
    private final ReentrantLock serving = new ReentrantLock(true);

    private @Nullable HazardHandler hazardHandler;
    private boolean closed;

    /** Takes a program's hazard in place of the simulation. */
    @FunctionalInterface
    public interface HazardHandler {
        /** Is called in the middle of the device's work, so it must not use the simulation. */
        void onHazard(String host, Hazard hazard, String description);
    }

    private NativePrograms(Simulation simulation, boolean lockstep) {
        this.simulation = requireNonNull(simulation, "simulation");
        Requirements.check();
        this.kernel = new Kernel(simulation, lockstep);
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /**
     * Serves calls as they come. The seed then decides the faults, but not the whole course of a run.
     *
     * @throws VerbsException {@code NOT_SUPPORTED} if this machine does not allow it, with what to do
     */
    public static NativePrograms on(Simulation simulation) {
        return new NativePrograms(simulation, false);
    }

    /**
     * Serves a call only while no program can run, which is slower. Single-threaded programs that use no clock then take
     * the same course for the same seed, as {@link #digest()} shows.
     *
     * @throws VerbsException as {@link #on} does
     */
    public static NativePrograms inLockstep(Simulation simulation) {
        return new NativePrograms(simulation, true);
    }

    /** Hands the hazards on the hosts of programs that are started from now on to a handler. By default they fail the simulation. */
    public void onHazard(HazardHandler handler) {
        hazardHandler = requireNonNull(handler, "handler");
    }

    /** Starts a command with no input, and keeps its {@linkplain NativeProgram#output() output}. */
    public NativeProgram start(String hostName, String... command) {
        return start(hostName, new ProcessBuilder(command));
    }

    /**
     * Starts a command on the named host, which is added if it is new. The builder's environment, folder and redirections
     * hold; where it asks for pipes, input is empty and output is kept. A command that cannot be started ends with the
     * status 126 or 127, as in a shell.
     *
     * @throws VerbsException {@code NOT_SUPPORTED} if this machine does not allow it, with what to do
     */
    public NativeProgram start(String hostName, ProcessBuilder command) {
        if (command.command().isEmpty() || command.command().stream().anyMatch(word -> word.indexOf(0) >= 0)) {
            throw new IllegalArgumentException("a command needs a program, and no word of it may hold a NUL");
        }
        return whileServing(() -> {
            Host host = hostNamed(hostName);
            HazardHandler handler = hazardHandler;
            if (handler != null) {
                Door.of(host)
                        .divertHazards((hazard, description) -> handler.onHazard(host.name(), hazard, description));
            }
            programs.add(new NativeProgram(
                    this,
                    kernel.start(host, command),
                    host.name(),
                    command.command().getFirst()));
            return programs.getLast();
        });
    }

    private Host hostNamed(String name) {
        try {
            return simulation.host(name);
        } catch (IllegalArgumentException isNew) {
            return simulation.addHost(name);
        }
    }

    /**
     * Serves the programs and drives the simulation until a condition holds. It is asked after each call, and every few
     * milliseconds.
     *
     * @param timeout in real time
     * @return false if the time ran out first
     * @throws VerbsException {@code INTERRUPTED} if the calling thread is, or {@code NOT_SUPPORTED} if the machine keeps
     *     the JVM out of a program's memory
     * @throws IllegalStateException if no program has been started
     */
    public boolean runUntil(BooleanSupplier condition, Duration timeout) {
        if (programs.isEmpty()) {
            throw new IllegalStateException("no program has been started; drive the simulation itself");
        }
        long start = System.nanoTime();
        long limitNanos = TimeUnit.NANOSECONDS.convert(timeout);
        return whileServing(() -> {
            kernel.resume();
            while (!condition.getAsBoolean()) {
                if (System.nanoTime() - start >= limitNanos) {
                    return false;
                }
                if (Thread.currentThread().isInterrupted()) {
                    throw new VerbsException(VerbsException.Reason.INTERRUPTED, "the thread was interrupted");
                }
                if (serving.hasQueuedThreads()) {
                    throw new VerbsException(VerbsException.Reason.INTERRUPTED, "the JVM is shutting down");
                }
                kernel.turn();
            }
            return true;
        });
    }

    /** Returns a hash of the order and the virtual times of the programs' calls so far, and of the simulation's events. */
    public long digest() {
        return kernel.digest();
    }

    boolean isWaiting(Job job) {
        return kernel.isWaiting(job);
    }

    List<String> kill(Job job) {
        return whileServing(() -> kernel.kill(job));
    }

    private <T> T whileServing(Supplier<T> action) {
        serving.lock();
        try {
            if (closed) {
                throw new IllegalStateException("the programs have been closed");
            }
            return action.get();
        } finally {
            serving.unlock();
        }
    }

    private boolean stop() {
        serving.lock();
        try {
            boolean first = !closed;
            closed = true;
            if (first) {
                kernel.stop();
            }
            return first;
        } finally {
            serving.unlock();
        }
    }

    private void stopAtShutdown() {
        var _ = stop();
    }

    /**
     * Kills the processes that are left, and deletes the temporary files. Close this before the simulation.
     *
     * @throws IllegalStateException if a program has failed and nobody has asked for its status
     */
    @Override
    public void close() {
        Optional<NativeProgram> unnoticed =
                programs.stream().filter(NativeProgram::hasFailedUnnoticed).findFirst();
        if (stop()) {
            try {
                Runtime.getRuntime().removeShutdownHook(shutdownHook);
            } catch (IllegalStateException shuttingDown) {
                return;
            }
            unnoticed.ifPresent(program -> {
                throw new IllegalStateException(program.describe() + "\n" + program.output());
            });
        }
    }
}
