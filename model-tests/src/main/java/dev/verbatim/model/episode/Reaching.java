package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.ChannelAction.AccessKind;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.UserMemory;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Accesses that wait, held to a copy of the memory while the peer's code stands still; and then one that cannot succeed.
 *
 * @param seed decides the accesses
 */
record Reaching(long seed, int accesses, AccessKind last, Finale finale, Duration time) implements Script {
    enum Finale {
        NONE,
        REVOKED,
        DEADLINE,
        INTERRUPT,
        UNREACHABLE,
        /** Its deadline passes while others that do not wait take all the room. */
        NO_ROOM
    }

    private static final int BYTES = 6000;

    /** Well within the retries of the default path. */
    private static final int MOST_NANOS = 60_000_000;

    static Reaching draw(Generator generator) {
        return new Reaching(
                generator.random().nextLong(),
                generator.pick(0, 3, 10),
                generator.pick(AccessKind.values()),
                generator.pick(Finale.values()),
                Duration.ofNanos(Clock.brief(generator).toNanos() % MOST_NANOS));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig);
        Line line = stage.connect();
        stage.settle();
        EndpointActor far = stage.far();
        far.attend(Attention.NONE);
        Generator generator = new Generator(new SplittableRandom(seed));
        MemorySegment memory = far.arena.allocate(BYTES, Long.BYTES);
        MemorySegment copy = MemorySegment.ofArray(new long[BYTES / Long.BYTES]);
        boolean atomics = stage.profile.capabilities().contains(Capability.ATOMICS);
        ExposedMemory exposed = atomics
                ? far.endpoint.expose(memory, Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC)
                : far.endpoint.expose(memory, Access.REMOTE_READ, Access.REMOTE_WRITE);
        RemoteMemory remote = RemoteMemory.fromBytes(exposed.handle().toBytes());
        expect("a handle after its byte form", remote, exposed.handle());
        for (int done = 0; done < accesses; done++) {
            AccessKind kind =
                    atomics ? generator.pick(AccessKind.values()) : generator.pick(AccessKind.READ, AccessKind.WRITE);
            access(line, remote, kind, generator, copy, Clock.AMPLE, 0);
            if (kind == AccessKind.WRITE) {
                // Only word of a write shows it to the peer's processor.
                stage.exchange(line, 7);
            }
            expect("the first wrong byte of exposed memory", exposed.segment().mismatch(copy), -1L);
        }
        expect("REMOTE_ACCESSES", line.count(Counter.REMOTE_ACCESSES), (long) accesses);
        Duration timeout = finale == Finale.DEADLINE || finale == Finale.NO_ROOM ? time : Clock.ENDLESS;
        MemorySegment before = MemorySegment.ofArray(memory.toArray(ValueLayout.JAVA_BYTE));
        Runnable doomed = () -> access(line, remote, atomics ? last : AccessKind.WRITE, generator, copy, timeout, 1);
        switch (finale) {
            case NONE -> {}
            case REVOKED -> {
                // A delay that struck an earlier packet would hold up the refusal too.
                stage.settle();
                exposed.close();
                exposed.close();
                long struck = stage.clock.packetFaults();
                Call call = new Call(stage.nearHost, "an access to revoked memory", false, doomed);
                call.join();
                // The peer's device refuses only once, and that packet can be lost, or come after the peer's
                // disconnect.
                Set<Kind> allowed = stage.clock.packetFaults() > struck
                        ? Set.of(Kind.WORK_FAILED, Kind.UNREACHABLE, Kind.DISCONNECTED)
                        : Set.of(Kind.WORK_FAILED);
                stage.awaitEnd(line, Set.of(call.expectFailure(allowed).kind()));
                stage.awaitEnd(line.peer(), Set.of(Kind.WORK_FAILED, Kind.DISCONNECTED));
            }
            case DEADLINE, INTERRUPT, UNREACHABLE, NO_ROOM -> cutOff(stage, line, doomed);
        }
        expect("the first byte that a failed access changed", memory.mismatch(before), -1L);
    }

    private void cutOff(Stage stage, Line line, Runnable doomed) {
        stage.partition();
        while (finale == Finale.NO_ROOM && !line.owedWritable) {
            line.tryRead(8);
        }
        Call call = new Call(stage.nearHost, "an access", false, doomed);
        long dueNanos = call.startNanos + time.toNanos();
        Kind verdict = Kind.UNREACHABLE;
        if (finale == Finale.INTERRUPT) {
            call.expectWaitingAfter(time).interrupt();
            dueNanos = stage.clock.now();
            call.expectFailure(Reason.INTERRUPTED);
            verdict = Kind.INTERRUPTED;
        } else if (finale == Finale.NO_ROOM) {
            call.expectFailure(Reason.TIMED_OUT);
            Stage.expectOpen(line);
        } else {
            verdict = finale == Finale.DEADLINE ? Kind.TIMED_OUT : Kind.UNREACHABLE;
            call.expectFailure(Set.of(verdict));
        }
        if (finale != Finale.UNREACHABLE) {
            stage.clock.expectAt("the end of an access", dueNanos, call.endNanos);
        }
        line.owner.endpoint.progressUntil(line::isClosed, Clock.AMPLE);
        stage.awaitEnd(line, Set.of(verdict));
        stage.healAfterLoss(line);
    }

    private static void access(
            Line line,
            RemoteMemory remote,
            AccessKind kind,
            Generator generator,
            MemorySegment copy,
            Duration timeout,
            int least) {
        int offset = Long.BYTES * generator.random().nextInt(4);
        int length = generator.pick(least, 8, 300, BYTES - offset);
        long operand = generator.random().nextLong();
        long word = copy.get(ValueLayout.JAVA_LONG, offset);
        MemoryKind memory = generator.pick(MemoryKind.NATIVE, MemoryKind.SHORT_LIVED, MemoryKind.HEAP);
        UserMemory local = line.owner.lend(memory, line.owner.newPayload(length));
        try {
            switch (kind) {
                case READ -> {
                    line.channel.read(remote, offset, local.destination(), timeout);
                    expect(
                            "the first wrong byte of a read",
                            local.source().mismatch(copy.asSlice(offset, length)),
                            -1L);
                }
                case WRITE -> {
                    line.channel.write(remote, offset, local.source(), timeout);
                    copy.asSlice(offset).copyFrom(local.source());
                }
                case FETCH_ADD -> {
                    expect(kind, line.channel.fetchAdd(remote, offset, operand, timeout), word);
                    copy.set(ValueLayout.JAVA_LONG, offset, word + operand);
                }
                case COMPARE_SWAP -> {
                    long expected = generator.pick(word, word + 1);
                    expect(kind, line.channel.compareSwap(remote, offset, expected, operand, timeout), word);
                    copy.set(ValueLayout.JAVA_LONG, offset, expected == word ? operand : word);
                }
            }
        } finally {
            local.takeBack();
        }
    }
}
