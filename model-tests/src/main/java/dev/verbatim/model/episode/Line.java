package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectAmong;
import static dev.verbatim.model.chain.Expectations.expectThrown;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.channel.UserMemory;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One end of a channel, and what its user has given, been given and been told. */
@SuppressWarnings("CheckReturnValue") // Calls that must throw have no result.
final class Line {
    /** One direction of a channel. */
    static final class Flow {
        /** What the channel accepted, and then perhaps one message whose send is under way or failed halfway. */
        final List<Payload> payloads = new ArrayList<>();

        int accepted;
        int delivered;

        int undelivered() {
            return accepted - delivered;
        }
    }

    private record Pending(UserMemory memory, boolean isRead) {}

    final EndpointActor owner;
    final Channel channel;
    final Flow out;
    final Flow in;

    @Nullable
    Line peer;

    boolean announced;
    boolean paused;
    boolean owedWritable;

    /** Its user has aborted or closed it, and is given no more messages. */
    boolean quit;

    /** It has had its last event, or will have none. */
    boolean over;

    long overNanos;

    /** Its user has been told that it is ending, so that a close need not say so. */
    private boolean told;

    /** Its user has been told that all that it sent has arrived. */
    private boolean assured;

    /** Kept once it is over, since only its owner may ask the channel. */
    private @Nullable ChannelException failure;

    private final Map<Long, Pending> pending = new LinkedHashMap<>();
    private final Set<Kind> operationFailures = EnumSet.noneOf(Kind.class);

    Line(EndpointActor owner, Channel channel, Flow out, Flow in) {
        this.owner = owner;
        this.channel = channel;
        this.out = out;
        this.in = in;
        channel.attach(this);
    }

    Line peer() {
        return requireNonNull(peer, "the peer has no such channel");
    }

    long count(Counter counter) {
        return channel.counters().get(counter);
    }

    boolean isClosed() {
        return channel.state() == Channel.State.CLOSED;
    }

    /** Returns the length of a message that takes a rendezvous. */
    int largeBytes() {
        return channel.maxClaimBytes() + 700;
    }

    boolean trySend(int length, MemoryKind kind) {
        Payload payload = owner.newPayload(length);
        UserMemory source = owner.lend(kind, payload);
        out.payloads.add(payload);
        SendResult result = source.trySend(channel, payload.tag(), payload.tag());
        if (result.accepted()) {
            out.accepted++;
            expect(this + "'s send is pending", result == SendResult.PENDING, length > channel.maxClaimBytes());
        } else {
            out.payloads.removeLast();
            owedWritable = true;
        }
        if (result == SendResult.PENDING) {
            pending.put((long) payload.tag(), new Pending(source, false));
        } else {
            source.takeBack();
        }
        return result.accepted();
    }

    /** Sends and waits; without a timeout, for that of the settings. */
    void send(int length, MemoryKind kind, @Nullable Duration timeout) {
        Payload payload = owner.newPayload(length);
        UserMemory source = owner.lend(kind, payload);
        try {
            offer(payload, () -> {
                if (timeout == null) {
                    source.send(channel, payload.tag());
                } else {
                    source.send(channel, payload.tag(), timeout);
                }
            });
        } finally {
            source.takeBack();
        }
    }

    /** Fills a claim that was made with a payload's tag and length, and commits it. */
    void commit(Claim claim, Payload payload) {
        payload.writeTo(claim);
        offer(payload, claim::commit);
    }

    /** Makes a call that sends a message. If it throws, either nothing was sent or the channel is gone. */
    void offer(Payload payload, Runnable call) {
        out.payloads.add(payload);
        try {
            call.run();
            out.accepted++;
        } catch (RuntimeException thrown) {
            told |= thrown instanceof ChannelException;
            if (!isClosed()) {
                out.payloads.removeLast();
            }
            throw thrown;
        }
    }

    void tryRead(int length) {
        ExposedMemory exposed = peer().owner.exposed;
        if (exposed != null) {
            Payload noise = owner.newPayload(length);
            UserMemory destination = owner.lend(MemoryKind.NATIVE, noise);
            if (channel.tryRead(exposed.handle(), 0, destination.destination(), noise.tag())) {
                pending.put((long) noise.tag(), new Pending(destination, true));
            } else {
                owedWritable = true;
            }
        }
    }

    void receive(Duration timeout) {
        try (RetainedMessage message = channel.receive(timeout)) {
            take(message);
        }
    }

    /** Checks that a message is the next one, and returns what it is. */
    Payload take(Message message) {
        expect(this + " gets a message after its user has ended it", quit, false);
        expect(this + " gets a message that was never sent", in.delivered == in.payloads.size(), false);
        Payload next = in.payloads.get(in.delivered++);
        next.expectIn(this, message);
        return next;
    }

    void onOperationEnded(long id, boolean isRead, @Nullable ChannelException cause) {
        expectAmong(this + "'s finished operation", id, pending.keySet());
        Pending ended = requireNonNull(pending.remove(id));
        if (cause != null) {
            told = true;
            operationFailures.add(cause.kind());
            expect(this + " is closed when an operation fails", isClosed(), true);
        } else {
            expect(this + "'s operation " + id + " is a read", ended.isRead(), isRead);
            MemorySegment found = ended.memory().destination();
            if (isRead) {
                MemorySegment exposed = MemorySegment.ofArray(EndpointActor.EXPOSED.bytes());
                expect("the first wrong byte of a read", found.mismatch(exposed.asSlice(0, found.byteSize())), -1L);
            }
        }
        ended.memory().takeBack();
    }

    void onClosed(@Nullable ChannelException cause) {
        markOver();
        Kind kind = cause == null ? Kind.CLOSED : cause.kind();
        expect(this + "'s failure is what its last event said", verdict(), kind);
        expect(this + "'s operations that outlive it", List.copyOf(pending.keySet()), List.of());
        operationFailures.forEach(each -> expect("why an operation of " + this + " failed", each, kind));
        if (cause == null) {
            assured = true;
            expect(this + " ended in order; failed operations", operationFailures, Set.of());
            expect(this + " ended in order; undelivered", quit ? 0 : in.undelivered(), 0);
        }
    }

    void pause(boolean value) {
        paused = value;
        if (value) {
            channel.pause();
        } else {
            channel.resume();
        }
    }

    void abort() {
        quit = true;
        told = true;
        channel.abort();
        expect(this + " is closed after an abort", isClosed(), true);
    }

    void close() {
        leave(List.of(this), channel::close);
    }

    /** Makes a call that closes channels, after which they report nothing and the user's memory is free. */
    static void leave(List<Line> lines, Runnable call) {
        lines.forEach(line -> line.quit = true);
        try {
            call.run();
            lines.forEach(line -> line.assured |= !line.told);
        } finally {
            for (Line line : lines) {
                expect(line + " is closed after a close", line.isClosed(), true);
                line.markOver();
                line.pending.values().forEach(each -> each.memory().takeBack());
                line.pending.clear();
            }
        }
    }

    private void markOver() {
        failure = channel.failure().orElse(null);
        overNanos = over ? overNanos : owner.host.nanoTime();
        over = true;
        told = true;
    }

    Optional<ChannelException> failure() {
        return over || owner.isAttended() ? Optional.ofNullable(failure) : channel.failure();
    }

    /** Notes that its user knows better than to take a close for an assurance. */
    void markTold() {
        told = true;
    }

    /** Returns why it ended, and {@code CLOSED} for an orderly end. */
    Kind verdict() {
        expect(this + "'s state", channel.state(), Channel.State.CLOSED);
        told = true;
        Optional<Kind> kind = failure().map(ChannelException::kind);
        expect(this + " has failed by ending in order", kind.equals(Optional.of(Kind.CLOSED)), false);
        return kind.orElse(Kind.CLOSED);
    }

    Kind expectVerdict(Set<Kind> allowed) {
        Kind kind = verdict();
        if (!allowed.contains(kind)) {
            throw new AssertionError(
                    this + "'s end: saw " + kind + ", the model allows " + EnumSet.copyOf(allowed),
                    failure().orElse(null));
        }
        return kind;
    }

    /** Checks that each call on a channel that is ending says why. */
    void expectRefusals(Kind kind) {
        List<Runnable> calls = new ArrayList<>(List.of(
                () -> channel.trySend(0, new byte[0], 0),
                () -> channel.send(0, new byte[0]),
                () -> channel.tryClaim(0, 0),
                () -> channel.tryFetchAdd(EndpointActor.NOWHERE, 0, 0, 0),
                () -> channel.read(EndpointActor.NOWHERE, 0, MemorySegment.NULL, Clock.AMPLE)));
        if (over) {
            calls.add(channel::tryReceive);
            calls.add(() -> channel.receive(Clock.AMPLE));
        }
        if (count(Counter.DROPPED_MESSAGES) > 0) {
            expect(this + " is flushed, though it dropped messages", channel.isFlushed(), false);
            calls.add(() -> channel.flush(Clock.AMPLE));
        }
        // Each refusal costs a stack trace, so one stands for all.
        Runnable call = calls.get(owner.host.random().nextInt(calls.size()));
        expect(
                "why " + this + " refuses",
                expectThrown("a call on " + this, ChannelException.class, call).kind(),
                kind);
        told = true;
    }

    boolean awaitsNothing() {
        return over || (in.undelivered() == 0 && pending.isEmpty() && !owedWritable);
    }

    /** Checks, when both ends are over, what the counters say and what the user was assured of. */
    void audit() {
        if (assured && peer != null && !peer.quit) {
            expect(this + " was assured of delivery; undelivered", out.undelivered(), 0);
        }
        long sent = count(Counter.MESSAGES_SENT);
        expectAmong(this + "'s MESSAGES_SENT", (int) sent, List.of(out.accepted, out.payloads.size()));
        expect(this + "'s BYTES_SENT", count(Counter.BYTES_SENT), bytes(out, sent));
        expect(this + "'s MESSAGES_RECEIVED", count(Counter.MESSAGES_RECEIVED), (long) in.delivered);
        expect(this + "'s BYTES_RECEIVED", count(Counter.BYTES_RECEIVED), bytes(in, in.delivered));
        if (!owner.broken) {
            expect(
                    this + "'s messages that left by some path or were dropped",
                    Stream.of(
                                    Counter.RING_MESSAGES,
                                    Counter.SEND_MESSAGES,
                                    Counter.GET_MESSAGES,
                                    Counter.PUT_MESSAGES,
                                    Counter.COPY_MESSAGES,
                                    Counter.DROPPED_MESSAGES)
                            .mapToLong(this::count)
                            .sum(),
                    sent);
        }
    }

    private static long bytes(Flow flow, long messages) {
        return flow.payloads.stream().limit(messages).mapToLong(Payload::length).sum();
    }

    String describe() {
        return this + " is " + channel.state() + ", awaits " + in.undelivered() + " messages, operations "
                + pending.keySet() + (owedWritable ? " and onWritable" : "") + (over ? "" : " and its end") + ": "
                + failure().map(cause -> cause.getMessage() + "; ").orElse("")
                + channel.counters().snapshot();
    }

    @Override
    public String toString() {
        return owner + "'s channel " + channel.greeting();
    }
}
