package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.FETCH_ADD;
import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.RECEIVE_PSN;
import static dev.verbatim.verbs.QueuePairAttribute.RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.SEND_PSN;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.INIT;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.Transport;
import java.util.List;

/** Peers that are gone, not ready, or at odds over sequence numbers or the MTU. */
final class PeerCases {
    private static final int PSN_MASK = 0xFF_FFFF;

    private PeerCases() {}

    static void addTo(Catalog cases) {
        for (Operation operation : List.of(SEND, WRITE, READ, FETCH_ADD)) {
            addSilence(cases, operation);
        }
        for (int retries : List.of(6, 7)) {
            Setup setup = Setup.of(RC).path(path -> path.ackTimeoutCode(8).retryCount(retries));
            cases.on(setup, "peer_gone_retry_" + retries, retries == 7 ? RECOLLECTION : SOFT_ROCE, (_, a, b) -> {
                b.moveTo(ERR);
                a.post(1, WRITE);
                a.sends.expect(1, RETRY_EXC_ERR);
            });
        }
        cases.on(
                Setup.of(RC).path(path -> path.ackTimeoutCode(15)).inReset(),
                "peer_ready_before_retries_end",
                RECOLLECTION,
                (rig, a, b) -> {
                    Steps late = b.steps();
                    late.climbTo(INIT);
                    a.connect();
                    a.post(1, WRITE);
                    rig.pause();
                    late.climbTo(RTS);
                    TransferCases.expectTransfer(rig, a, WRITE, WRITE.bytes());
                });
        // A device may take it for a duplicate, and acknowledge it without writing.
        cases.on(Setup.of(RC).inReset(), "psn_behind", SOFT_ROCE, (_, a, b) -> {
            connectWithPsnOffset(a, -10);
            a.post(1, WRITE);
            a.sends.expect(1, RETRY_EXC_ERR, SUCCESS);
            b.expectState(RTS);
            b.memory.expect();
        });
        for (Transport transport : List.of(RC, UC)) {
            addAgreements(cases, transport);
        }
        for (Transport transport : List.of(UC, UD)) {
            cases.on(Setup.of(transport).inReset(), "peer_in_init", RECOLLECTION, (rig, a, b) -> {
                a.connect();
                b.steps().climbTo(INIT);
                b.receive(101);
                a.post(a.add(9, SEND, 8));
                a.sends.success(9);
                rig.pause();
                b.steps().climbTo(RTS);
                b.receive(102);
                a.post(1, SEND);
                a.sends.success(1);
                // Its completion says only that it has left, so the early message may yet arrive, ahead of the other.
                long bytes = b.receives.success(101).byteCount();
                if (bytes == b.headerBytes() + 8) {
                    bytes = b.receives.success(102).byteCount();
                }
                rig.expect("bytes received", bytes, b.headerBytes() + SEND.bytes());
                b.expectMessage(SEND.bytes());
                b.receives.expectNone();
            });
        }
        for (Operation operation : List.of(WRITE, SEND)) {
            cases.on(Setup.of(RC).inReset(), "mtu_mismatch/" + operation, SOFT_ROCE, (rig, a, b) -> {
                connectWithMtus(rig, a);
                b.prepareFor(operation);
                a.post(a.add(1, operation, 3000));
                a.sends.expect(1, REM_INV_REQ_ERR);
                a.expectState(ERR);
                b.expectState(ERR);
            });
        }
        cases.on(Setup.of(RC).inReset(), "mtu_mismatch/short_message", RECOLLECTION, (rig, a, _) -> {
            connectWithMtus(rig, a);
            a.expectDelivers(1);
        });
    }

    private static void addSilence(Catalog cases, Operation operation) {
        Setup impatient = Setup.of(RC).impatient();
        cases.on(impatient, "peer_destroyed/" + operation, SOFT_ROCE, (_, a, b) -> {
            b.qp.close();
            expectRetriesRunOut(a, operation);
        });
        cases.on(impatient, "peer_in_err/" + operation, RDMA_UNIT_TEST, (_, a, b) -> {
            b.moveTo(ERR);
            expectRetriesRunOut(a, operation);
        });
        cases.on(impatient.inReset(), "peer_in_init/" + operation, SOFT_ROCE, (_, a, b) -> {
            a.connect();
            b.qp.initialize();
            b.prepareFor(operation);
            expectRetriesRunOut(a, operation);
            b.expectState(INIT);
        });
        cases.on(impatient.inReset(), "psn_ahead/" + operation, SOFT_ROCE, (_, a, b) -> {
            connectWithPsnOffset(a, 10);
            b.prepareFor(operation);
            expectRetriesRunOut(a, operation);
            b.expectState(RTS);
        });
    }

    private static void addAgreements(Catalog cases, Transport transport) {
        cases.on(Setup.of(transport).inReset(), "psn_wraps_in_mid_message", RECOLLECTION, (rig, a, b) -> {
            a.steps().change(RTS, step -> step.with(SEND_PSN, PSN_MASK - 1)).climbTo(RTS);
            b.steps().change(RTR, step -> step.with(RECEIVE_PSN, PSN_MASK - 1)).climbTo(RTS);
            b.receive(101);
            a.post(a.add(1, SEND, 3000));
            TransferCases.expectTransfer(rig, a, SEND, 3000);
        });
        Setup smallPeer = Setup.of(transport).b(spec -> spec.path(spec.path().maxMtu(Mtu.BYTES_256)));
        cases.on(smallPeer, "connect_agrees_on_the_smaller_mtu", CONTRACT, (rig, a, b) -> {
            b.receive(101);
            a.post(a.add(1, SEND, 1000));
            TransferCases.expectTransfer(rig, a, SEND, 1000);
        });
    }

    static void expectRetriesRunOut(End a, Operation operation) {
        a.add(1, operation);
        a.post(a.add(2, operation));
        a.sends.take(1, RETRY_EXC_ERR);
        a.sends.expect(2, WR_FLUSH_ERR);
        a.expectState(ERR);
        a.memory.expect();
        a.peer().memory.expect();
    }

    private static void connectWithPsnOffset(End a, int offset) {
        int psn = (a.qp.address().firstPsn() + offset) & PSN_MASK;
        a.steps()
                .change(
                        RTS,
                        step -> step.with(SEND_PSN, psn)
                                .with(ACK_TIMEOUT_CODE, 9)
                                .with(RETRY_COUNT, 1))
                .climbTo(RTS);
        a.peer().connect();
    }

    private static void connectWithMtus(Rig rig, End a) {
        rig.require(rig.device.port().activeMtu().bytes() >= 1024, "an MTU of 1024");
        a.connect();
        a.peer().steps().change(RTR, step -> step.mtu(Mtu.BYTES_512)).climbTo(RTS);
    }
}
