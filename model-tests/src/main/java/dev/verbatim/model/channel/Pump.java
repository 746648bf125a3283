package dev.verbatim.model.channel;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Drives both endpoints from one thread, and turns a wait that does not end into a failure. */
final class Pump {
    /** For what must happen. It covers many retransmissions, and the stalls of an emulated machine. */
    static final Duration PATIENCE = Duration.ofSeconds(25);

    // A simulation's clock barely moves while endpoints keep each other busy, so time alone would not end a livelock.
    private static final int MOST_BUSY_PASSES = 100_000;
    private static final Duration PASS = Duration.ofNanos(3_000);

    private final Host host;
    private final List<EndpointUser> users;

    Pump(List<EndpointUser> users) {
        this.host = users.getFirst().endpoint.host();
        this.users = users;
    }

    /** Lets a little time pass, again and again, with these endpoints making progress. */
    void run(List<EndpointUser> running, int passes) {
        for (int pass = 0; pass < passes; pass++) {
            running.forEach(user -> user.endpoint.progress());
            host.sleep(PASS);
        }
    }

    void pollUntil(BooleanSupplier condition, Supplier<String> goal) {
        until(user -> user.endpoint.poll(user), condition, goal);
    }

    void progressUntil(BooleanSupplier condition, Supplier<String> goal) {
        until(user -> user.endpoint.progress(), condition, goal);
    }

    private void until(ToIntFunction<EndpointUser> pass, BooleanSupplier condition, Supplier<String> goal) {
        long deadline = host.deadlineAfter(PATIENCE);
        int busyPasses = 0;
        while (true) {
            int work = users.stream().mapToInt(pass).sum();
            if (condition.getAsBoolean()) {
                return;
            }
            busyPasses += work == 0 ? 0 : 1;
            if (busyPasses > MOST_BUSY_PASSES || (work == 0 && !host.tryIdle(deadline))) {
                throw new AssertionError(
                        (work == 0 ? "a stall" : "a livelock") + ", where the model allows only " + goal.get());
            }
        }
    }

    /** Makes a call that waits, while a second thread runs the other endpoint as a sleeping service would. */
    static void beside(EndpointUser other, boolean delivering, Runnable call) {
        AtomicBoolean done = new AtomicBoolean();
        Endpoint endpoint = other.endpoint;
        Task<Boolean> service = endpoint.host().spawn("peer", () -> {
            while (!done.get()) {
                if (delivering) {
                    endpoint.poll(other, PATIENCE);
                } else {
                    endpoint.progressUntil(done::get, PATIENCE);
                }
            }
            return true;
        });
        try {
            call.run();
        } finally {
            done.set(true);
            endpoint.wakeup();
            service.join(PATIENCE.dividedBy(2));
        }
    }
}
