package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.SendFlags.INLINE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Selectable;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/** Calls that the library refuses before any device sees them, with the same exception on every provider. */
final class MisuseCases {
    private static final Setup PAIR = Setup.of(RC);

    private MisuseCases() {}

    static void addTo(Catalog cases) {
        addRanges(cases);
        addForeignObjects(cases);
        addRequests(cases);
        addCompletions(cases);
        addThreads(cases);
    }

    /** Adds a call that must throw, post nothing, and leave the pair usable. */
    private static void addRefused(
            Catalog cases,
            String scenario,
            Setup setup,
            Class<? extends RuntimeException> type,
            Catalog.PairBody call) {
        cases.add("misuse/" + scenario, CONTRACT, setup, (rig, a, b) -> {
            rig.expectThrows(type, "the call", () -> call.run(rig, a, b));
            a.batch.clear();
            a.expectDelivers(1);
            b.expectMessage(SEND.bytes());
        });
    }

    private static void addOutOfBounds(Catalog cases, String scenario, Catalog.PairBody call) {
        addRefused(cases, scenario, PAIR.a(spec -> spec.inlineBytes(16)), IndexOutOfBoundsException.class, call);
    }

    private static void addBadArgument(Catalog cases, String scenario, Catalog.PairBody call) {
        addRefused(cases, scenario, PAIR, IllegalArgumentException.class, call);
    }

    private static void addBadState(Catalog cases, String scenario, Catalog.PairBody call) {
        addRefused(cases, scenario, PAIR, IllegalStateException.class, call);
    }

    private static void addRanges(Catalog cases) {
        int last = End.MEMORY_BYTES - 1;
        addOutOfBounds(cases, "range/past_the_region", (_, a, _) -> a.qp.postSend(9, a.region, last, 2, SIGNALED));
        addOutOfBounds(cases, "range/negative", (_, a, _) -> a.qp.postSend(9, a.region, -1, 1, SIGNALED));
        addOutOfBounds(
                cases, "range/overflowing", (_, a, _) -> a.qp.postSend(9, a.region, Long.MAX_VALUE, 2, SIGNALED));
        addOutOfBounds(
                cases,
                "range/past_the_remote_region",
                (_, a, b) -> a.qp.postWrite(9, a.region, 0, 2, b.region.remote(), last, SIGNALED));
        addOutOfBounds(cases, "range/receive", (_, _, b) -> b.qp.postReceive(109, b.region, last, 2));
        addOutOfBounds(
                cases,
                "range/inline",
                (_, a, _) -> a.post(a.start(9, SEND).inline(MemorySegment.ofArray(new byte[8]), 4, 8)));
    }

    private static void addForeignObjects(Catalog cases) {
        addBadArgument(
                cases,
                "other_domain/region",
                (rig, a, _) -> a.qp.postSend(9, rig.own(rig.otherDomain().allocate(8)), 0, 8, SIGNALED));
        addBadArgument(
                cases,
                "other_domain/receive",
                (rig, _, b) -> b.qp.postReceive(109, rig.own(rig.otherDomain().allocate(8, LOCAL_WRITE)), 0, 8));
        addBadArgument(
                cases,
                "other_domain/batch",
                (rig, a, _) -> a.qp.post(rig.otherDomain().newSendBatch(1).send(9)));
        addRefused(cases, "other_domain/address_handle", Setup.of(UD), IllegalArgumentException.class, (rig, a, b) -> {
            AddressHandle foreign = rig.own(rig.otherDomain().createAddressHandle(b.qp.address()));
            a.qp.postDatagram(9, a.region, 0, 8, foreign, b.qp.number(), End.DATAGRAM_KEY, SIGNALED);
        });
        addBadArgument(
                cases,
                "other_device/completion_queue",
                (rig, _, _) -> rig.own(rig.domain()
                        .createQueuePair(
                                QueuePairSpec.reliable(rig.own(rig.otherDevice().createCompletionQueue(4))))));
        addBadArgument(
                cases,
                "other_device/channel",
                (rig, _, _) -> rig.own(rig.device.createCompletionQueue(CompletionQueueSpec.ofDepth(4)
                        .channel(rig.own(rig.otherDevice().createCompletionChannel())))));
        addBadArgument(
                cases,
                "other_provider/region",
                (_, a, _) -> a.qp.postSend(9, fakeRank(MemoryRegion.class, a.region), 0, 8, SIGNALED));
        addBadArgument(
                cases,
                "other_provider/completion_queue",
                (rig, a, _) -> rig.own(rig.domain()
                        .createQueuePair(QueuePairSpec.reliable(fakeRank(CompletionQueue.class, a.sends.queue)))));
        addBadArgument(
                cases,
                "other_provider/selectable",
                (rig, _, _) -> rig.own(rig.host.openSelector()).add(new Selectable() {}, () -> {}));
    }

    /** Returns an object that answers as the real one does, but that no provider made. */
    private static <T> T fakeRank(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (_, method, arguments) -> method.invoke(real, arguments)));
    }

    private static void addRequests(Catalog cases) {
        Setup inline = PAIR.a(spec -> spec.inlineBytes(32));
        addRefused(
                cases,
                "inline_read",
                inline,
                IllegalArgumentException.class,
                (_, a, _) -> a.post(a.add(9, READ, 8).flags(INLINE)));
        // A device would ignore the key and read any address, so inline data never comes from a raw buffer.
        addRefused(
                cases,
                "inline_bad_lkey",
                inline,
                IllegalArgumentException.class,
                (_, a, _) -> a.post(a.start(9, SEND)
                        .rawBuffer(a.region.address(), 8, End.madeUpKey(a.region.localKey()))
                        .flags(INLINE)));
        addBadArgument(
                cases, "immediate_on_a_read", (_, a, _) -> a.post(a.add(9, READ).immediate(1)));
        addBadArgument(
                cases,
                "destination_on_a_connection",
                (_, a, b) -> a.post(a.add(9, SEND).to(a.peerHandle(), b.qp.number(), 1)));
        addRefused(
                cases,
                "datagram_without_destination",
                Setup.of(UD),
                IllegalArgumentException.class,
                (_, a, _) -> a.qp.postSend(9, a.region, 0, 8, SIGNALED));
        addBadState(
                cases,
                "batch_overfilled",
                (rig, _, _) -> rig.domain().newSendBatch(1).send(8).send(9));
        addBadState(cases, "batch_refined_while_empty", (_, a, _) -> a.batch.flags(SIGNALED));
        addBadState(cases, "connected_twice", (_, a, _) -> a.connect());
        addBadState(cases, "arming_without_a_channel", (_, a, _) -> a.sends.queue.arm());
        addBadArgument(cases, "negative_poll_limit", (_, a, _) -> a.sends.queue.poll(-1, _ -> {}));
    }

    private static void expectUndefined(Rig rig, Runnable... accessors) {
        for (int field = 0; field < accessors.length; field++) {
            rig.expectThrows(IllegalStateException.class, "accessor " + (field + 1), accessors[field]);
        }
    }

    private static void addCompletions(Catalog cases) {
        cases.add("misuse/fields_of_a_failed_completion", MANUAL_PAGE, PAIR, (rig, a, _) -> {
            a.post(a.add(7, READ, a.peerWithBadKey()));
            a.sends.inspect(failed -> {
                rig.expect(
                        "the defined fields",
                        List.of(failed.id(), failed.status(), failed.queuePairNumber()),
                        List.of(7, REM_ACCESS_ERR, a.qp.number()));
                rig.expect("the vendor error", Rig.outcomeOf(failed::vendorError), ACCEPTED);
                expectUndefined(
                        rig,
                        failed::opcode,
                        failed::byteCount,
                        failed::hasImmediate,
                        failed::immediate,
                        failed::hasInvalidatedKey,
                        failed::invalidatedKey,
                        failed::sourceQueuePairNumber,
                        failed::hasRouteHeader);
            });
        });
        cases.add("misuse/fields_that_a_write_lacks", CONTRACT, PAIR, (rig, a, _) -> {
            a.post(1, WRITE);
            a.sends.inspect(done -> expectUndefined(
                    rig, done::byteCount, done::immediate, done::invalidatedKey, done::sourceQueuePairNumber));
        });
        cases.add("misuse/completion_kept_past_its_handler", CONTRACT, PAIR, (rig, a, _) -> {
            List<Completion> kept = new ArrayList<>();
            a.post(1, WRITE);
            a.sends.inspect(kept::add);
            Completion stale = kept.getFirst();
            expectUndefined(rig, stale::id, stale::status, stale::opcode, stale::throwIfFailed);
        });
    }

    private static void addThreads(Catalog cases) {
        cases.add("misuse/single_owner_queue_pair", CONTRACT, PAIR.a(QueuePairSpec::singleOwner), (rig, a, _) -> {
            rig.expect(
                    "a post",
                    rig.outcomeOnAnotherThread(() -> a.qp.postSend(9, a.region, 0, 8, SIGNALED)),
                    "WrongThreadException");
            rig.expect("closing", rig.outcomeOnAnotherThread(a.qp::close), "WrongThreadException");
            a.expectDelivers(1);
        });
        cases.add("misuse/single_owner_completion_queue", CONTRACT, rig -> {
            CompletionQueue queue = rig.own(rig.device.createCompletionQueue(
                    CompletionQueueSpec.ofDepth(4).singleOwner()));
            rig.expect("a poll", rig.outcomeOnAnotherThread(() -> queue.poll(1, _ -> {})), "WrongThreadException");
            rig.expect("the owner's poll", queue.poll(1, _ -> {}), 0);
        });
    }
}
