package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Counters;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Calls that must be refused with a certain exception, and must change nothing: the channel then works as before. */
@SuppressWarnings("CheckReturnValue") // Calls that must throw have no result.
record Misuse(Mistakes mistakes, int variant) implements Script {
    enum Mistakes {
        SENDS,
        CLAIMS,
        ACCESSES,
        HANDLES,
        EXPOSURES,
        WAITS_WHILE_INTERRUPTED,
        CALLS_AFTER_THE_END
    }

    private static final Class<IllegalArgumentException> ARGUMENT = IllegalArgumentException.class;
    private static final Class<IllegalStateException> STATE = IllegalStateException.class;
    private static final Class<IndexOutOfBoundsException> RANGE = IndexOutOfBoundsException.class;

    static Misuse draw(Generator generator) {
        return new Misuse(generator.pick(Mistakes.values()), generator.random().nextInt(100));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig).with(Setting.MAX_MESSAGE_BYTES, 10_000L);
        Line line = stage.connect();
        switch (mistakes) {
            case SENDS -> send(stage, line);
            case CLAIMS -> claim(line);
            case ACCESSES -> access(stage, line);
            case HANDLES -> forgeHandles(requireNonNull(stage.far().exposed).handle());
            case EXPOSURES -> expose(line.owner);
            case WAITS_WHILE_INTERRUPTED -> waitWhileInterrupted(stage, line);
            case CALLS_AFTER_THE_END -> {
                callAfterTheEnd(line);
                return;
            }
        }
        stage.exchange(line, 13);
    }

    private void send(Stage stage, Line line) {
        Channel channel = line.channel;
        MemorySegment some = line.owner.arena.allocate(line.largeBytes());
        MemorySegment freed;
        try (Arena arena = line.owner.host.openArena()) {
            freed = arena.allocate(line.largeBytes());
        }
        expect("the longest message", channel.maxMessageBytes(), 10_000L);
        if (variant % 2 == 0) {
            // The message would then go to the backlog.
            stage.far().attend(Attention.PROGRESSING);
            while (line.count(Counter.BACKLOG) == 0) {
                line.trySend(channel.maxClaimBytes(), MemoryKind.ARRAY);
            }
        }
        for (int length : List.of(8, channel.maxClaimBytes(), line.largeBytes())) {
            try {
                expect("a send from freed memory", channel.trySend(0, freed.asSlice(0, length)), SendResult.BUSY);
                line.owedWritable = true;
            } catch (IllegalStateException refusal) {
                Stage.expectOpen(line);
            }
        }
        refuse(ARGUMENT, () -> channel.send(0, new byte[10_001]), () -> channel.trySend(0, new byte[10_001], 0));
        refuse(
                RANGE,
                () -> channel.send(0, some, 1, some.byteSize(), Clock.AMPLE),
                () -> channel.trySend(0, some, -1, 4, 0),
                () -> channel.trySend(0, some, 0, -1, 0));
        refuse(ARGUMENT, () -> line.owner.endpoint.poll(-1, line.owner));
        stage.drain(line);
    }

    private void claim(Line line) {
        Channel channel = line.channel;
        refuse(
                ARGUMENT,
                () -> channel.tryClaim(0, -1),
                () -> channel.claim(0, channel.maxClaimBytes() + 1, Clock.AMPLE));
        Payload payload = line.owner.newPayload(16);
        Claim claim = channel.claim(payload.tag(), payload.length(), Clock.AMPLE);
        expect("a claim's length", claim.length(), payload.length());
        refuse(
                STATE,
                () -> channel.tryClaim(0, 1),
                () -> channel.send(0, new byte[1]),
                () -> channel.trySend(0, new byte[5000], 0));
        refuse(RANGE, () -> claim.putLong(9, 0), () -> claim.putByte(-1, (byte) 0), () -> claim.commit(17));
        if (variant % 2 == 0) {
            line.commit(claim, payload);
        } else {
            claim.close();
        }
        refuse(STATE, claim::commit, claim::abort, claim::length, claim::bytes, () -> claim.putInt(0, 0));
        claim.close();
    }

    private void access(Stage stage, Line line) {
        Channel channel = line.channel;
        RemoteMemory readable = requireNonNull(stage.far().exposed).handle();
        RemoteMemory claimed = new RemoteMemory(readable.regions(), Set.of(Access.REMOTE_ATOMIC));
        MemorySegment word = line.owner.arena.allocate(Long.BYTES);
        refuse(
                ARGUMENT,
                () -> channel.tryWrite(readable, 0, word, 0),
                () -> channel.fetchAdd(readable, 0, 1, Clock.AMPLE),
                () -> channel.tryRead(claimed, 0, word, 0),
                () -> channel.tryCompareSwap(claimed, 4, 0, 0, 0),
                () -> channel.read(readable, 0, word.asReadOnly(), Clock.AMPLE));
        refuse(
                RANGE,
                () -> channel.tryRead(readable, readable.length() - 7, word, 0),
                () -> channel.tryRead(readable, -1, word, 0),
                () -> channel.tryFetchAdd(claimed, readable.length(), 1, 0));
        if (!stage.profile.capabilities().contains(Capability.ATOMICS)) {
            VerbsException refusal =
                    expectThrown("an atomic", VerbsException.class, () -> channel.tryFetchAdd(claimed, 0, 1, 0));
            expect("why an atomic is refused", refusal.reason(), Reason.NOT_SUPPORTED);
        }
        line.tryRead(8);
    }

    private void forgeHandles(RemoteMemory handle) {
        RemoteRegion region = handle.regions().getFirst();
        Set<Access> rights = handle.rights();
        refuse(
                ARGUMENT,
                () -> new RemoteMemory(List.of(), rights),
                () -> new RemoteMemory(Collections.nCopies(9, region), rights),
                () -> new RemoteMemory(List.of(region, region.slice(0, 1)), rights),
                () -> new RemoteMemory(List.of(region), Set.of(Access.LOCAL_WRITE)),
                () -> RemoteMemory.fromBytes(Arrays.copyOf(handle.toBytes(), variant % 3)),
                () -> RemoteMemory.fromBytes(Arrays.copyOf(handle.toBytes(), 3 + variant % RemoteRegion.BYTES)));
        for (int field = 0; field < 3; field++) {
            byte[] bytes = handle.toBytes();
            bytes[field] = (byte) (bytes[field] + 8);
            refuse(ARGUMENT, () -> RemoteMemory.fromBytes(bytes));
        }
        List<Object> others = List.of(
                new RemoteMemory(handle.regions(), Set.of(Access.REMOTE_WRITE)),
                new RemoteMemory(List.of(region.slice(0, 1)), rights),
                region);
        expect("a handle equals another", others.stream().anyMatch(handle::equals), false);
        expect("a copy's hash", RemoteMemory.fromBytes(handle.toBytes()).hashCode(), handle.hashCode());
    }

    private void expose(EndpointActor near) {
        Endpoint endpoint = near.endpoint;
        MemorySegment memory = near.arena.allocate(64, Long.BYTES);
        MemorySegment heap = MemorySegment.ofArray(new long[8]);
        long pinned = near.count(Counter.PINNED_BYTES);
        refuse(
                ARGUMENT,
                () -> endpoint.expose(memory),
                () -> endpoint.expose(memory, Access.LOCAL_WRITE, Access.REMOTE_READ),
                () -> endpoint.expose(memory.asSlice(4), Access.REMOTE_ATOMIC),
                () -> endpoint.expose(memory.asSlice(0, 0), Access.REMOTE_READ),
                () -> endpoint.expose(memory.asReadOnly(), Access.REMOTE_WRITE),
                () -> endpoint.expose(heap, Access.REMOTE_READ));
        refuse(VerbsException.class, () -> endpoint.group().pin(heap));
        refuse(STATE, endpoint.group()::close);
        expect("PINNED_BYTES after refusals", near.count(Counter.PINNED_BYTES), pinned);
    }

    /** None of these would have had to wait. The forms that never do ignore the flag. */
    private void waitWhileInterrupted(Stage stage, Line line) {
        EndpointActor near = line.owner;
        Channel channel = line.channel;
        stage.far().attend(Attention.NONE);
        line.peer().send(4, MemoryKind.ARRAY, null);
        InetSocketAddress address = stage.far().address();
        stage.far().startConnect(near.address(), Clock.AMPLE);
        stage.far().attend(Attention.POLLING);
        stage.settle();
        RemoteMemory remote = requireNonNull(stage.far().exposed).handle();
        List<Runnable> calls = List.of(
                () -> line.send(4, MemoryKind.ARRAY, null),
                () -> line.send(line.largeBytes(), MemoryKind.NATIVE, Clock.AMPLE),
                () -> channel.claim(0, 4, Clock.AMPLE),
                () -> channel.flush(Clock.AMPLE),
                () -> channel.receive(Clock.AMPLE),
                () -> channel.read(remote, 0, near.arena.allocate(8), Clock.AMPLE),
                () -> near.endpoint.accept(Clock.AMPLE),
                () -> near.endpoint.connect(address, Clock.AMPLE),
                () -> near.endpoint.progressUntil(() -> true, Clock.AMPLE),
                () -> near.poll(Clock.AMPLE));
        for (int index = 0; index < calls.size(); index++) {
            new Call(near.host, "interrupted call " + index, true, calls.get(index)).expectFailure(Reason.INTERRUPTED);
        }
        new Call(near.host, "calls that do not wait", true, () -> {
                    near.given(requireNonNull(near.endpoint.tryAccept(), "no channel was waiting"));
                    line.trySend(4, MemoryKind.ARRAY);
                    line.tryRead(8);
                    near.endpoint.poll(near);
                    expect("the messages that a poll left", line.in.undelivered(), 0);
                })
                .expectReturn();
    }

    private void callAfterTheEnd(Line line) {
        EndpointActor near = line.owner;
        Endpoint endpoint = near.endpoint;
        InetSocketAddress address = near.address();
        if (variant % 2 == 0) {
            near.close();
        } else {
            near.abort();
        }
        refuse(
                STATE,
                endpoint::progress,
                endpoint::tryAccept,
                () -> endpoint.poll(near),
                () -> endpoint.listen(address),
                () -> endpoint.startConnect(address, Clock.AMPLE),
                () -> endpoint.startShutdown(Clock.AMPLE),
                () -> endpoint.expose(near.arena.allocate(8), Access.REMOTE_READ),
                () -> line.channel.trySend(0, new byte[0], 0),
                line.channel::tryReceive);
        endpoint.wakeup();
        endpoint.abort();
        endpoint.close();
        line.channel.abort();
        line.channel.close();
        expectScopes(endpoint.counters(), Counter.Scope.CHANNEL);
        expectScopes(line.channel.counters(), Counter.Scope.ENDPOINT);
        near.host.listen(address).close();
    }

    private static void expectScopes(Counters counters, Counter.Scope foreign) {
        Map<String, Long> values = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            if (counter.scope() == foreign) {
                expect(counter + ", which does not apply", counters.get(counter), 0L);
            } else {
                values.put(counter.label(), counters.get(counter));
            }
        }
        expect("a snapshot", List.copyOf(counters.snapshot().entrySet()), List.copyOf(values.entrySet()));
    }

    private void refuse(Class<? extends RuntimeException> refusal, Runnable... calls) {
        for (int index = 0; index < calls.length; index++) {
            expectThrown("wrong call " + index + " among " + mistakes, refusal, calls[index]);
        }
    }
}
