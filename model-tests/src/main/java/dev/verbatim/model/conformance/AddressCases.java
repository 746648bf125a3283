package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.RETRY_EXC_ERR;
import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;

import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.util.List;

/** Packets that have the right queue pair and sequence number, but not the address or the protocol that B was told of. */
final class AddressCases {
    /** The highest unicast LID, which a subnet manager hands out last. */
    private static final int VACANT_LID = 0xBFFF;

    private AddressCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : List.of(RC, UC)) {
            cases.on(Setup.of(transport).impatient().inReset(), "packet_from_a_stranger", SOFT_ROCE, (rig, a, b) -> {
                a.connect();
                connectAlong(rig, b, pathToAnother(rig, b.steps().path()));
                if (transport == RC) {
                    PeerCases.expectRetriesRunOut(a, WRITE);
                } else {
                    a.post(1, WRITE);
                    a.sends.success(1);
                    rig.pause();
                    b.memory.expect();
                }
                b.expectState(RTS);
            });
        }
        Setup pair = Setup.of(RC).inReset();
        cases.on(pair, "roce_v1_reaches_v1", RECOLLECTION, (rig, a, b) -> {
            AddressVector path = loop(rig, twin(rig, GidEntry.Type.ROCE_V1));
            connectAlong(rig, a, path);
            connectAlong(rig, b, path);
            a.expectDelivers(1);
        });
        cases.on(pair, "roce_v1_does_not_reach_v2", RECOLLECTION, (rig, a, b) -> {
            AddressVector path = loop(rig, twin(rig, GidEntry.Type.ROCE_V1));
            a.steps()
                    .change(RTR, step -> step.path(path))
                    .change(RTS, step -> step.with(ACK_TIMEOUT_CODE, 9).with(RETRY_COUNT, 1))
                    .climbTo(RTS);
            connectAlong(rig, b, loop(rig, twin(rig, GidEntry.Type.ROCE_V2)));
            a.post(1, WRITE);
            a.sends.expect(1, RETRY_EXC_ERR);
        });
    }

    private static void connectAlong(Rig rig, End end, AddressVector path) {
        // A table lists its link-local GID even where IPv6 is off, and the system then finds no way to it.
        String outcome = Rig.outcomeOf(
                () -> end.steps().change(RTR, step -> step.path(path)).climbTo(RTS));
        rig.require(!OutcomeChecker.isAmong(outcome, VerbsException.Reason.UNREACHABLE), "a route to its second GID");
        rig.insist("connecting", outcome, OutcomeChecker.ACCEPTED);
    }

    /** On Ethernet it leads to another of the port's own GIDs, since the system would ask the network for any other. */
    private static AddressVector pathToAnother(Rig rig, AddressVector usual) {
        PortInfo port = rig.device.port();
        if (port.linkLayer() == LinkLayer.INFINIBAND) {
            return new AddressVector(
                    usual.port(), port.lid() == VACANT_LID ? VACANT_LID - 1 : VACANT_LID, 0, usual.route());
        }
        GidEntry own = Setup.PATH_SETTINGS.gid().select(port);
        List<GidEntry> others = port.gids().stream()
                .filter(entry -> entry.type() == own.type()
                        && !entry.gid().equals(own.gid())
                        && !entry.interfaceName().isEmpty())
                .toList();
        rig.require(!others.isEmpty(), "a second GID");
        return loop(rig, others.getLast());
    }

    /** Returns the entry of a type for the usual GID, which the port must have in both versions. */
    private static GidEntry twin(Rig rig, GidEntry.Type type) {
        PortInfo port = rig.device.port();
        Gid usual = Setup.PATH_SETTINGS.gid().select(port).gid();
        List<GidEntry> entries =
                port.gids().stream().filter(entry -> entry.gid().equals(usual)).toList();
        rig.require(entries.stream().map(GidEntry::type).distinct().count() == 2, "RoCE v1 beside v2");
        return entries.stream()
                .filter(entry -> entry.type() == type)
                .findFirst()
                .orElseThrow();
    }

    private static AddressVector loop(Rig rig, GidEntry entry) {
        var route = new AddressVector.GlobalRoute(entry.gid(), entry.index(), Setup.PATH_SETTINGS.hopLimit(), 0, 0);
        return new AddressVector(rig.device.devicePort().port(), 0, 0, route);
    }
}
