package dev.verbatim.fastpath.job;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** What a rank does while it waits for the others. */
sealed interface Waiter {
    /** Returns false if the timeout passes before the condition holds. */
    boolean await(BooleanSupplier condition, Duration timeout);

    /** Has the condition asked again. Any thread may call this. */
    void wake();

    record Sleeping(Host host, Selector selector) implements Waiter {
        @Override
        public boolean await(BooleanSupplier condition, Duration timeout) {
            Deadline deadline = Deadline.after(host, timeout);
            return repeat(condition, deadline, _ -> selector.select(deadline.nanos()));
        }

        @Override
        public void wake() {
            selector.wakeup();
        }
    }

    record Progressing(Endpoint endpoint) implements Waiter {
        @Override
        public boolean await(BooleanSupplier condition, Duration timeout) {
            return endpoint.progressUntil(condition, timeout);
        }

        @Override
        public void wake() {
            endpoint.wakeup();
        }
    }

    record Polling(Endpoint endpoint, EventHandler handler) implements Waiter {
        @Override
        public boolean await(BooleanSupplier condition, Duration timeout) {
            return repeat(condition, Deadline.after(endpoint.host(), timeout), left -> endpoint.poll(handler, left));
        }

        @Override
        public void wake() {
            endpoint.wakeup();
        }
    }

    private static boolean repeat(BooleanSupplier condition, Deadline deadline, Consumer<Duration> pause) {
        while (!condition.getAsBoolean()) {
            Duration left = deadline.remaining();
            if (left.isZero()) {
                return false;
            }
            pause.accept(left);
        }
        return true;
    }
}
