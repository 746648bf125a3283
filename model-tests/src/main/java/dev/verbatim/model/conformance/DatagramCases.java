package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.LOC_LEN_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.QueuePairAttribute.QUEUE_KEY;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;

/** Datagrams, and the operations that the unreliable transports lack. */
final class DatagramCases {
    private DatagramCases() {}

    static void addTo(Catalog cases) {
        addDelivery(cases);
        addSizes(cases);
        addDropped(
                cases,
                "ud_wrong_qkey",
                SOFT_ROCE,
                (_, a) -> addressed(a, a.peer().qp.number(), End.DATAGRAM_KEY + 1));
        addDropped(cases, "ud_wrong_number", RDMA_UNIT_TEST, (rig, a) -> {
            int vacant;
            try (QueuePair gone = rig.domain().createQueuePair(QueuePairSpec.of(UD, a.sends.queue))) {
                vacant = gone.number();
            }
            return addressed(a, vacant, End.DATAGRAM_KEY);
        });
        for (Transport transport : List.of(UC, UD)) {
            for (Operation operation : Operation.of(RC, each -> !each.existsOn(transport))) {
                cases.on(transport, Catalog.label(transport) + "_" + operation, CONTRACT, (rig, a, b) -> {
                    rig.expect("the post", a.tryPost(a.add(9, operation)), "IllegalArgumentException");
                    a.expectDelivers(1);
                    b.expectMessage(SEND.bytes());
                });
            }
        }
    }

    private static SendBatch addressed(End a, int number, int key) {
        return a.batch
                .send(1)
                .buffer(a.region, 0, 8)
                .to(a.peerHandle(), number, key)
                .flags(SIGNALED);
    }

    private static void addDelivery(Catalog cases) {
        cases.on(UD, "ud_grh", MANUAL_PAGE, (rig, a, b) -> {
            b.receive(101, 0, 104);
            a.qp.postDatagram(1, a.region, 0, 64, a.peerHandle(), b.qp.number(), End.DATAGRAM_KEY, SIGNALED);
            Completions.Polled received = b.receives.success(101);
            rig.expect("bytes received", received.byteCount(), 104);
            rig.expect("the source", received.sourceNumber(), a.qp.number());
            b.expectMessage(64);
            boolean routed = a.steps().path().route() != null;
            if (rig.expect("there is a route header", received.hasRouteHeader(), routed) && routed) {
                // The header ends with the destination: a GID, or under RoCE v2 an IPv4 address.
                rig.expect(
                        "the header's end",
                        Arrays.toString(b.memory.current(36, 4)),
                        Arrays.toString(Arrays.copyOfRange(b.qp.address().gid().toBytes(), 12, 16)));
            }
        });
        cases.on(UD, "reply_reaches_the_sender", MANUAL_PAGE, (rig, a, b) -> {
            a.receive(101, End.PAGE_BYTES, 128);
            b.receive(101);
            a.post(1, SEND);
            b.receives.inspect(request -> {
                AddressHandle back = rig.own(rig.domain().createReplyHandle(request, b.region.segment()));
                b.qp.postDatagram(
                        1, b.region, 40, 8, back, request.sourceQueuePairNumber(), End.DATAGRAM_KEY, SIGNALED);
            });
            b.sends.success(1);
            rig.expect("the source", a.receives.success(101).sourceNumber(), b.qp.number());
        });
        cases.on(UD, "one_sender_reaches_several_peers", MANUAL_PAGE, (rig, a, _) -> {
            End third = Setup.of(UD).build(rig);
            third.receive(101);
            a.post(addressed(a, third.qp.number(), End.DATAGRAM_KEY));
            a.sends.success(1);
            rig.expect("the source", third.receives.success(101).sourceNumber(), a.qp.number());
            a.expectDelivers(2);
        });
        cases.on(UD, "ud_qkey_high_bit", RECOLLECTION, (_, a, b) -> {
            b.receive(101);
            a.post(addressed(a, b.qp.number(), 0x8000_0000));
            a.sends.success(1);
            b.receives.expect(101, SUCCESS);
        });
        cases.on(UD, "qkey_changes_in_rts", RECOLLECTION, (rig, a, b) -> {
            b.qp.modify(Transition.to(RTS).with(QUEUE_KEY, 77));
            b.receive(101);
            a.add(9, SEND);
            a.post(addressed(a, b.qp.number(), 77));
            rig.expect("bytes received", b.receives.success(101).byteCount(), 48);
        });
    }

    private static void addSizes(Catalog cases) {
        cases.on(UD, "ud_whole_mtu", RECOLLECTION, (rig, a, b) -> {
            int mtu = rig.device.port().activeMtu().bytes();
            b.receive(101);
            a.post(a.add(1, SEND, mtu));
            TransferCases.expectTransfer(rig, a, SEND, mtu);
        });
        cases.on(UD, "ud_over_mtu", RECOLLECTION, (rig, a, b) -> {
            b.receive(101);
            a.post(a.add(1, SEND, rig.device.port().activeMtu().bytes() + 1));
            a.sends.expect(1, LOC_LEN_ERR);
            rig.pause();
            b.receives.expectNone();
        });
        cases.on(UD, "ud_no_room_for_grh", RECOLLECTION, (_, a, b) -> {
            b.receive(101, 0, 103);
            a.post(1, SEND);
            a.sends.success(1);
            b.receives.expect(101, LOC_LEN_ERR);
            b.memory.undefined(0, 103).expect();
        });
    }

    /** A later datagram is the marker: it must be the one that gets the receive. */
    private static void addDropped(
            Catalog cases, String scenario, Source source, BiFunction<Rig, End, SendBatch> stray) {
        cases.on(UD, scenario, source, (rig, a, b) -> {
            b.receive(101);
            a.post(stray.apply(rig, a));
            a.sends.success(1);
            a.post(2, SEND);
            rig.expect("bytes received", b.receives.success(101).byteCount(), 40 + SEND.bytes());
            a.expectState(RTS);
        });
    }
}
