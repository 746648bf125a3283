package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call on a thread of its own, to which its endpoint is handed over, so that things can happen to it meanwhile. */
final class Call {
    long startNanos;
    long endNanos;

    private final Host host;
    private final String name;
    private final Task<Boolean> thread;
    private boolean interrupted;
    private @Nullable VerbsException thrown;

    /** Starts the call, with the thread's flag set if it is {@code interrupted}, and returns once it has begun. */
    Call(Host host, Object name, boolean interrupted, Runnable body) {
        this.host = host;
        this.name = name.toString();
        this.interrupted = interrupted;
        this.startNanos = -1;
        this.thread = host.spawn("caller", () -> run(body));
        while (startNanos < 0) {
            host.sleep(Duration.ofNanos(200));
        }
    }

    /** Checks that the call is still waiting after a while. */
    Call expectWaitingAfter(Duration delay) {
        host.sleep(delay);
        if (thread.isDone()) {
            thread.get();
            throw new AssertionError(name + " ended, where the model allows only a wait", thrown);
        }
        return this;
    }

    void interrupt() {
        interrupted = true;
        thread.interrupt();
    }

    /** Waits for its end, and returns what it threw. */
    @Nullable
    VerbsException join() {
        expect("the interrupt flag after " + name, thread.join(Clock.ENDLESS.multipliedBy(2)), interrupted);
        return thrown;
    }

    void expectReturn() {
        if (join() != null) {
            throw new AssertionError(name + " failed, which the model allows only for a cause", thrown);
        }
    }

    VerbsException expectFailure(Reason reason) {
        VerbsException failure = join();
        if (failure == null || failure.reason() != reason) {
            throw new AssertionError(name + ": saw " + outcome() + ", the model allows " + reason, failure);
        }
        return failure;
    }

    ChannelException expectFailure(Set<Kind> kinds) {
        if (join() instanceof ChannelException failure && kinds.contains(failure.kind())) {
            return failure;
        }
        throw new AssertionError(name + ": saw " + outcome() + ", the model allows " + EnumSet.copyOf(kinds), thrown);
    }

    private String outcome() {
        return switch (thrown) {
            case null -> "a return";
            case ChannelException failure -> failure.kind().name();
            default -> thrown.reason().name();
        };
    }

    private boolean run(Runnable body) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        startNanos = host.nanoTime();
        try {
            body.run();
        } catch (VerbsException failure) {
            thrown = failure;
        }
        endNanos = host.nanoTime();
        return Thread.interrupted();
    }
}
