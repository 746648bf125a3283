package dev.verbatim.model.channel;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.channel.ChannelAction.AccessKind;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The user of one real channel. It tells the model of every call and event, and checks the bytes. */
final class ChannelUser {
    private record Retained(RetainedMessage message, Payload payload) {}

    /** A send or access under way. One that fetches has the bytes that the model says it will find. */
    private record Pending(UserMemory memory, @Nullable AccessKind access, MemorySegment found, boolean doomed) {}

    final ModelEnd model;
    final Channel channel;

    private final EndpointUser owner;
    private final List<Retained> retained = new ArrayList<>();
    private final Map<Long, Pending> pending = new LinkedHashMap<>();
    private final MemorySegment exposedMemory;
    private final @Nullable ExposedMemory exposure;
    private final @Nullable RemoteMemory handle;
    private byte @Nullable [] contentsAtRevocation;
    private @Nullable ChannelUser peer;

    ChannelUser(EndpointUser owner, ModelEnd model, Channel channel) {
        this.owner = owner;
        this.model = model;
        this.channel = channel;
        exposedMemory = owner.arena.allocate(ChannelSetup.EXPOSED_BYTES, Long.BYTES);
        boolean atomics =
                owner.endpoint.host().devices().stream().allMatch(device -> device.supports(Capability.ATOMICS));
        exposure = Exposures.tryExpose(
                owner.endpoint,
                exposedMemory,
                Access.REMOTE_READ,
                Access.REMOTE_WRITE,
                atomics ? Access.REMOTE_ATOMIC : Access.REMOTE_READ);
        handle = exposure == null
                ? null
                : RemoteMemory.fromBytes(exposure.handle().toBytes());
        channel.attach(this);
    }

    void meet(ChannelUser other) {
        peer = other;
        other.peer = this;
    }

    ChannelUser peer() {
        return requireNonNull(peer);
    }

    long count(Counter counter) {
        return channel.counters().get(counter);
    }

    void trySend(Size size, MemoryKind kind) {
        Payload payload = payload(size);
        UserMemory source = owner.lend(kind, payload.bytes());
        long id = payload.tag();
        SendResult result =
                attempt(payload.length() > maxMessageBytes(), () -> source.trySend(channel, payload.tag(), id));
        if (result == SendResult.PENDING) {
            pending.put(id, new Pending(source, null, MemorySegment.NULL, false));
        } else {
            source.takeBack();
        }
        if (result == SendResult.BUSY) {
            turnedDown();
        } else if (result != null) {
            model.sendTo(peer().model, payload);
        }
    }

    /** Sends and waits. Without {@code mustSucceed} it may time out, having sent nothing or closed the channel. */
    void send(Size size, MemoryKind kind, Duration timeout, boolean mustSucceed) {
        Payload payload = payload(size);
        UserMemory source = owner.lend(kind, payload.bytes());
        boolean wasOpen = channel.isOpen();
        try {
            source.send(channel, payload.tag(), timeout);
            Expectations.expect("an overlong send is taken", payload.length() > maxMessageBytes(), false);
            model.sendTo(peer().model, payload);
            owner.reach(ChannelOutcome.BLOCKING_SEND);
        } catch (IllegalArgumentException refusal) {
            expectOverlong(payload.length() > maxMessageBytes(), refusal);
        } catch (VerbsException failure) {
            if (failure.reason() == VerbsException.Reason.TIMED_OUT && !mustSucceed) {
                owner.reach(ChannelOutcome.SEND_TIMED_OUT);
                model.fate.mayFail |= !channel.isOpen();
                model.fate.ending |= !channel.isOpen();
            } else if (failure instanceof ChannelException refusal) {
                model.refused(refusal);
            } else {
                throw new AssertionError(
                        model.end + "'s send failed, but the model allows that only if the peer is behind", failure);
            }
            if (wasOpen && !channel.isOpen()) {
                peer().model.mayReceive(payload);
            }
        } finally {
            source.takeBack();
        }
    }

    void claim(ChannelAction.Claim action, Runnable meanwhile) {
        Payload room = payload(action.size());
        boolean overlong = room.length() > Math.min(channel.maxClaimBytes(), maxMessageBytes());
        Optional<Claim> granted =
                attempt(overlong, () -> Optional.ofNullable(channel.tryClaim(room.tag(), room.length())));
        if (granted == null) {
            return;
        }
        if (granted.isEmpty()) {
            turnedDown();
            return;
        }
        try (Claim claim = granted.get()) {
            Payload kept = new Payload(room.tag(), room.length() * Math.max(0, action.percent()) / 100);
            // The part that is not sent is written too, so that there is something to leave behind.
            claim.put(0, MemorySegment.ofArray(new Payload(0, room.length()).bytes()), 0, room.length());
            kept.writeTo(claim);
            meanwhile.run();
            if (action.percent() < 0) {
                claim.abort();
                owner.reach(ChannelOutcome.CLAIM_ABORTED);
            } else {
                claim.commit(kept.length());
                model.sendTo(peer().model, kept);
                owner.reach(ChannelOutcome.CLAIM_COMMITTED);
            }
        } catch (ChannelException refusal) {
            model.refused(refusal);
        }
    }

    void reach(ChannelAction.Reach access) {
        RemoteMemory remote = peer().handle;
        boolean atomic = access.kind() == ChannelAction.AccessKind.FETCH_ADD
                || access.kind() == ChannelAction.AccessKind.COMPARE_SWAP;
        if (remote == null || (atomic && !remote.rights().contains(Access.REMOTE_ATOMIC))) {
            return;
        }
        ModelEnd target = peer().model;
        int id = owner.nextTag();
        byte[] operand = new Payload(id, access.length()).bytes();
        long expected = id % 3 == 0 ? id : target.exposed.getLong(access.offset());
        UserMemory local = owner.lend(access.local(), operand);
        Boolean started = attempt(false, () -> switch (access.kind()) {
            case READ -> channel.tryRead(remote, access.offset(), local.destination(), id);
            case WRITE -> channel.tryWrite(remote, access.offset(), local.source(), id);
            case FETCH_ADD -> channel.tryFetchAdd(remote, access.offset(), ModelEnd.word(operand), id);
            case COMPARE_SWAP -> channel.tryCompareSwap(remote, access.offset(), expected, ModelEnd.word(operand), id);
        });
        if (started == null || !started) {
            local.takeBack();
            if (started != null) {
                turnedDown();
            }
            return;
        }
        pending.put(
                (long) id,
                new Pending(
                        local,
                        access.kind(),
                        MemorySegment.ofArray(target.access(access, operand, expected)),
                        target.revoked));
        if (target.revoked) {
            model.fate.mayFail = true;
            model.fate.ending = true;
        }
    }

    void revoke() {
        if (exposure != null && !model.revoked) {
            exposure.close();
            model.revoked = true;
            model.fate.mayFail |= peer().pending.values().stream().anyMatch(each -> each.access() != null);
            contentsAtRevocation = exposedMemory.toArray(ValueLayout.JAVA_BYTE);
        }
    }

    void receive() {
        if (model.quit) {
            return;
        }
        try {
            RetainedMessage message = channel.tryReceive();
            if (message != null) {
                retained.add(new Retained(message, check(message)));
            }
        } catch (ChannelException refusal) {
            model.refused(refusal);
        }
    }

    void onMessage(Message message, boolean retain) {
        Expectations.expect(model.end + "'s handler gets a message while paused", model.paused, false);
        Payload payload = check(message);
        if (retain) {
            retained.add(new Retained(message.retain(), payload));
        }
    }

    void release(int index) {
        if (retained.isEmpty()) {
            return;
        }
        int position = index % retained.size();
        Retained chosen = retained.remove(position);
        chosen.payload().expectIn(model.end + "'s retention", chosen.message());
        chosen.message().close();
        if (position > 0) {
            owner.reach(ChannelOutcome.RELEASED_OUT_OF_ORDER);
        }
        if (channel.state() == Channel.State.CLOSED) {
            owner.reach(ChannelOutcome.RETAINED_PAST_CLOSE);
        }
    }

    void pause(boolean paused) {
        model.paused = paused;
        if (paused) {
            channel.pause();
        } else {
            channel.resume();
        }
    }

    /** Stops being a slow receiver. A closed channel owes nobody credit, so its messages may stay retained. */
    void catchUp() {
        pause(false);
        if (channel.state() != Channel.State.CLOSED) {
            releaseAll();
        }
    }

    void releaseAll() {
        while (!retained.isEmpty()) {
            release(retained.size() / 2);
        }
    }

    boolean isBehind() {
        return !model.incoming.isEmpty() || !retained.isEmpty();
    }

    boolean awaitsNothing() {
        return model.incoming.isEmpty() && pending.isEmpty() && !model.owedWritable;
    }

    void onSendComplete(long id) {
        Pending done = take(id);
        Expectations.expect(model.end + "'s operation " + id + " is a send", done.access() == null, true);
        done.memory().takeBack();
    }

    void onAccessComplete(long id, long fetched) {
        Pending done = take(id);
        String aspect = model.end + "'s " + done.access() + " " + id;
        Expectations.expect(
                aspect + " succeeds on revoked memory, or is a send", done.doomed() || done.access() == null, false);
        byte[] found = done.found().toArray(ValueLayout.JAVA_BYTE);
        switch (requireNonNull(done.access())) {
            case READ -> expectBytes(aspect, done.memory().destination().toArray(ValueLayout.JAVA_BYTE), found);
            case WRITE -> Expectations.expect(aspect, fetched, 0L);
            case FETCH_ADD, COMPARE_SWAP -> Expectations.expect(aspect, fetched, ModelEnd.word(found));
        }
        done.memory().takeBack();
        owner.reach(ChannelOutcome.ACCESS_COMPLETED);
    }

    void onOperationFailed(long id, ChannelException cause) {
        if (!model.fate.mayFail) {
            throw new AssertionError(
                    model.end + "'s operation " + id + " failed, which the model allows only for a cause", cause);
        }
        Pending done = take(id);
        done.memory().takeBack();
        owner.reach(done.doomed() ? ChannelOutcome.ACCESS_REVOKED : ChannelOutcome.OPERATION_FAILED);
    }

    void onClosed(@Nullable ChannelException cause) {
        model.closed(cause);
        Expectations.expect(model.end + "'s operations that outlive it", List.copyOf(pending.keySet()), List.of());
        Expectations.expect(model.end + "'s state", channel.state(), Channel.State.CLOSED);
        if (cause == null) {
            owner.reach(ChannelOutcome.ENDED_IN_ORDER);
        } else if (model.received > 0 && !model.incoming.isEmpty()) {
            owner.reach(ChannelOutcome.ENDED_WITH_A_PREFIX);
        }
    }

    /** Takes back all memory after a close, which reports no more events. */
    void forgetPending() {
        pending.values().forEach(each -> each.memory().takeBack());
        pending.clear();
    }

    /** Checks the exposed memory, when none of the peer's accesses is under way. */
    void expectExposedContents(Host host) {
        if (exposedMemory.mismatch(MemorySegment.ofArray(model.exposed.array())) >= 0) {
            // No word of the last write may have come, and until then the processor need not see it.
            host.sleep(Duration.ofMillis(5));
        }
        byte[] actual = exposedMemory.toArray(ValueLayout.JAVA_BYTE);
        if (contentsAtRevocation != null) {
            expectBytes("revoked memory", actual, contentsAtRevocation);
        } else if (!model.fate.mayFail) {
            expectBytes("exposed memory", actual, model.exposed.array());
        }
    }

    void unexpose() {
        if (exposure != null) {
            exposure.close();
        }
    }

    @Override
    public String toString() {
        return model.end + " is " + channel.state() + ", awaits " + model.incoming.size() + " messages from "
                + model.incoming.peek()
                + " on, operations " + pending.keySet() + (model.owedWritable ? " and onWritable" : "")
                + ", and retains " + retained.size() + ": "
                + channel.failure().map(failure -> failure.getMessage() + "; ").orElse("")
                + channel.counters().snapshot() + " in "
                + owner.endpoint.counters().snapshot();
    }

    private Payload payload(Size size) {
        return new Payload(
                owner.nextTag(), size.bytes(channel, peer().owner.endpoint.config()));
    }

    private long maxMessageBytes() {
        return Math.min(
                owner.endpoint.config().get(Setting.MAX_MESSAGE_BYTES),
                peer().owner.endpoint.config().get(Setting.MAX_MESSAGE_BYTES));
    }

    /** Makes a call that does not wait, and returns null if it was refused with reason. */
    private <T> @Nullable T attempt(boolean overlong, Supplier<T> call) {
        try {
            T result = call.get();
            Expectations.expect(model.end + " takes an overlong message", overlong, false);
            return result;
        } catch (IllegalArgumentException refusal) {
            expectOverlong(overlong, refusal);
        } catch (ChannelException refusal) {
            model.refused(refusal);
        }
        return null;
    }

    private void expectOverlong(boolean overlong, IllegalArgumentException refusal) {
        if (!overlong) {
            throw refusal;
        }
        owner.reach(ChannelOutcome.OVERSIZE_REFUSED);
    }

    private void turnedDown() {
        model.owedWritable = true;
        owner.reach(ChannelOutcome.BUSY);
    }

    private Payload check(Message message) {
        Payload payload = model.deliver(message.tag(), message.length());
        payload.expectIn(model.end, message);
        if (payload.length() == 0) {
            owner.reach(ChannelOutcome.EMPTY_MESSAGE);
        }
        return payload;
    }

    private Pending take(long id) {
        Expectations.expectAmong(model.end + "'s finished operation", id, pending.keySet());
        return requireNonNull(pending.remove(id));
    }

    private void expectBytes(Object what, byte[] actual, byte[] expected) {
        Expectations.expect(
                "the first wrong byte of " + model.end + "'s " + what, Arrays.mismatch(actual, expected), -1);
    }
}
