package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.OutcomeChecker.NOTHING;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.VerbsException.Reason.INTERRUPTED;
import static dev.verbatim.verbs.VerbsException.Reason.NOT_SUPPORTED;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one case works with. It owns all that the case opens, and bounds every wait. */
final class Rig implements AutoCloseable {
    /** For what must happen. Some HCAs raise a short acknowledgement timeout to half a second. */
    static final Duration PATIENCE = Duration.ofSeconds(10);

    /** For what must not happen: several round trips, even in an emulated machine. */
    static final Duration QUIET = Duration.ofMillis(15);

    // A change of state need not end an idle, so a wait looks again this often.
    private static final long GLANCE_NANOS = 500_000;

    final Host host;
    final Device device;
    private final OutcomeChecker judge;
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private final List<AsyncEvent> events = new ArrayList<>();
    private @Nullable ProtectionDomain domain;
    private @Nullable CompletionChannel channel;
    private @Nullable SharedReceiveQueue sharedQueue;

    Rig(Device device, OutcomeChecker judge) {
        this.host = device.host();
        this.device = device;
        this.judge = judge;
    }

    /** Closes the resource when the case ends, before whatever was owned earlier. */
    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    ProtectionDomain domain() {
        if (domain == null) {
            domain = otherDomain();
        }
        return domain;
    }

    ProtectionDomain otherDomain() {
        return own(device.createProtectionDomain());
    }

    /** Opens the same port a second time. */
    Device otherDevice() {
        return own(host.openDevice(device.devicePort()));
    }

    CompletionChannel channel() {
        if (channel == null) {
            channel = own(device.createCompletionChannel());
        }
        return channel;
    }

    SharedReceiveQueue sharedQueue() {
        if (sharedQueue == null) {
            require(Capability.SHARED_RECEIVE_QUEUES);
            sharedQueue = own(domain().createSharedReceiveQueue(End.DEPTH, 2));
        }
        return sharedQueue;
    }

    MemoryRegion page(Access... rights) {
        return own(domain().allocate(End.PAGE_BYTES, rights));
    }

    /** Returns the rights without which a case would be about rights. */
    Set<Access> usualRights() {
        Set<Access> rights = EnumSet.of(LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ);
        if (device.supports(Capability.ATOMICS)) {
            rights.add(REMOTE_ATOMIC);
        }
        return rights;
    }

    /** Starts a thread that does not outlive the case. */
    <T> Task<T> spawn(Callable<T> body) {
        Task<T> task = host.spawn("conformance", body);
        owned.push(() -> {
            if (!task.isDone()) {
                task.interrupt();
                task.join(PATIENCE);
            }
        });
        return task;
    }

    /** Starts a thread that makes a waiting call, and lets it fall asleep. Its result is the call's outcome. */
    Task<String> asleepIn(Runnable wait) {
        Task<String> task =
                spawn(() -> outcomeOf(wait) + (Thread.currentThread().isInterrupted() ? ", flag set" : ""));
        pause();
        expect("the wait has ended unprovoked", task.isDone(), false);
        return task;
    }

    /** Expects a waiting call to end with {@code INTERRUPTED}, and with the thread's flag still set. */
    void expectInterruptible(Runnable wait) {
        Task<String> task = asleepIn(wait);
        task.interrupt();
        expect("the wait", task.join(PATIENCE), INTERRUPTED + ", flag set");
    }

    /** Expects a waiting call to end with {@code IllegalStateException} when what it waits on is closed. */
    void expectEndedByClosing(AutoCloseable source, Runnable wait) {
        Task<String> task = asleepIn(wait);
        expectCloses(source);
        expect("the wait", task.join(PATIENCE.dividedBy(2)), "IllegalStateException");
    }

    String outcomeOnAnotherThread(Runnable call) {
        return spawn(() -> outcomeOf(call)).join(PATIENCE);
    }

    /** Expects a call that takes a deadline to return null, and not before that deadline. */
    void expectNothingUntilDeadline(Function<Long, @Nullable Object> wait) {
        long deadline = host.deadlineAfter(QUIET);
        expect("the wait", Objects.requireNonNullElse(wait.apply(deadline), NOTHING), NOTHING);
        expect("the deadline has passed", host.nanoTime() >= deadline, true);
    }

    void require(Capability capability) {
        require(device.supports(capability), capability.toString());
    }

    void require(boolean present, String feature) {
        if (!present) {
            throw new VerbsException(NOT_SUPPORTED, "the device lacks " + feature);
        }
    }

    long deadline() {
        return host.deadlineAfter(PATIENCE);
    }

    /** Leaves time for something that must not happen, where no later request can serve as a marker. */
    void pause() {
        host.sleep(QUIET);
    }

    boolean expect(String aspect, Object observed, Object... legal) {
        return judge.expect(aspect, observed, legal);
    }

    /** Does as {@link #expect} does, but ends the case unless the observation is legal. */
    void insist(String aspect, Object observed, Object... legal) {
        if (!expect(aspect, observed, legal)) {
            throw new OutcomeChecker.Abandoned();
        }
    }

    /** Looks until the observation is legal. */
    boolean eventually(String aspect, Supplier<Object> look, Object... legal) {
        long start = host.nanoTime();
        Object observed = look.get();
        while (!OutcomeChecker.isAmong(observed, legal) && keepsWaiting(start, aspect, observed)) {
            observed = look.get();
        }
        return expect(aspect, observed, legal);
    }

    /** Polls until something comes, or returns null when patience runs out. */
    <T> @Nullable T await(String aspect, Supplier<@Nullable T> poll) {
        long start = host.nanoTime();
        T found = poll.get();
        while (found == null && keepsWaiting(start, aspect, NOTHING)) {
            found = poll.get();
        }
        return found;
    }

    /** Expects the call to throw exactly this class, with a message that has each of the words. */
    void expectThrows(Class<? extends RuntimeException> type, String aspect, Runnable call, Object... words) {
        try {
            call.run();
            expect(aspect, ACCEPTED, type.getSimpleName());
        } catch (RuntimeException e) {
            if (expect(aspect, describe(e), type.getSimpleName())) {
                expectMentions(String.valueOf(e.getMessage()), words);
            }
        }
    }

    void expectMentions(String message, Object... words) {
        for (Object word : words) {
            expect("'" + message + "' mentions " + word, message.contains(word.toString()), true);
        }
    }

    /** Returns {@link OutcomeChecker#ACCEPTED}, the reason of a {@link VerbsException}, or another exception's simple name. */
    static String outcomeOf(Runnable call) {
        try {
            call.run();
            return ACCEPTED;
        } catch (RuntimeException e) {
            return describe(e);
        }
    }

    void expectEvent(AsyncEvent.Kind kind, AutoCloseable subject) {
        eventually(kind + " raised", () -> eventCount(kind, subject) > 0, true);
    }

    /** Counts the events that have come so far. */
    long eventCount(AsyncEvent.Kind kind, AutoCloseable subject) {
        // Bounded, in case a device raises events without end.
        for (int taken = 0; taken < End.COMPLETION_DEPTH; taken++) {
            AsyncEvent event = device.pollEvent();
            if (event == null) {
                break;
            }
            events.add(event);
        }
        return Collections.frequency(events, new AsyncEvent(kind, subject, 0));
    }

    @Override
    public void close() {
        while (!owned.isEmpty()) {
            expectCloses(owned.pop());
        }
    }

    private void expectCloses(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            expect("closing", e, ACCEPTED);
        }
    }

    private static String describe(RuntimeException e) {
        return e instanceof VerbsException refusal
                ? refusal.reason().name()
                : e.getClass().getSimpleName();
    }

    private boolean keepsWaiting(long startNanos, String aspect, Object observed) {
        long deadline = startNanos + (judge.isSettled(aspect, observed) ? QUIET : PATIENCE).toNanos();
        long now = host.nanoTime();
        if (now >= deadline) {
            return false;
        }
        host.tryIdle(now + GLANCE_NANOS);
        return true;
    }
}
