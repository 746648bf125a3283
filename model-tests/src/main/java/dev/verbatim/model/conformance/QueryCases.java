package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.VerbsException.Reason.NOT_FOUND;
import static dev.verbatim.verbs.VerbsException.Reason.TIMED_OUT;

import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.util.stream.LongStream;

/** What a host says about its devices, and how it keeps time. */
final class QueryCases {
    private QueryCases() {}

    static void addTo(Catalog cases) {
        addDevice(cases);
        addHost(cases);
    }

    private static void addDevice(Catalog cases) {
        cases.add("device/queries_agree", CONTRACT, rig -> {
            DeviceInfo info = rig.device.info();
            DevicePort opened = rig.device.devicePort();
            rig.expect("the name", info.name(), opened.device());
            rig.expect("the port", rig.device.port(), info.port(opened.port()));
            rig.expect("the limits", rig.device.limits(), info.limits());
            rig.expect("the host lists it", rig.host.devices().contains(info), true);
            for (Capability capability : Capability.values()) {
                rig.expect("support for " + capability, rig.device.supports(capability), info.supports(capability));
            }
        });
        cases.add("device/has_the_transports_it_claims", CONTRACT, rig -> {
            CompletionQueue queue = rig.own(rig.device.createCompletionQueue(End.COMPLETION_DEPTH));
            ProtectionDomain domain = rig.domain();
            for (Transport transport : Transport.values()) {
                rig.expect(
                        "creating " + transport,
                        Rig.outcomeOf(() -> rig.own(domain.createQueuePair(QueuePairSpec.of(transport, queue)))),
                        rig.device.supports(transport) ? OutcomeChecker.ACCEPTED : VerbsException.Reason.NOT_SUPPORTED);
            }
            // Their cases would otherwise all count as unsupported.
            rig.expect("it has RC and UD", rig.device.supports(RC) && rig.device.supports(Transport.UD), true);
        });
        cases.add("device/limits_are_positive", RECOLLECTION, rig -> {
            DeviceLimits limits = rig.device.limits();
            rig.expect(
                    limits + " are positive",
                    LongStream.of(
                                    limits.queuePairs(),
                                    limits.queueDepth(),
                                    limits.scatterEntries(),
                                    limits.completionQueues(),
                                    limits.completionDepth(),
                                    limits.regions(),
                                    limits.regionBytes(),
                                    limits.readsInitiated(),
                                    limits.readsServed())
                            .allMatch(limit -> limit > 0),
                    true);
        });
        cases.add("device/port_fits_its_link_layer", RECOLLECTION, rig -> {
            PortInfo port = rig.device.port();
            boolean infiniBand = port.linkLayer() == LinkLayer.INFINIBAND;
            rig.expect("the state", port.state(), PortInfo.State.ACTIVE);
            rig.expect("it has a LID", port.lid() != 0, infiniBand);
            rig.expect(
                    "a message may fill the MTU",
                    port.maxMessageBytes() >= port.activeMtu().bytes(),
                    true);
            int previous = -1;
            for (GidEntry entry : port.gids()) {
                rig.expect(entry + " is of InfiniBand", entry.type() == GidEntry.Type.INFINIBAND, infiniBand);
                rig.expect(
                        entry + " is used and in order",
                        entry.index() > previous && !entry.gid().equals(new Gid(0, 0)),
                        true);
                previous = entry.index();
            }
        });
        cases.add(
                "device/unknown_name",
                CONTRACT,
                rig -> rig.expect(
                        "opening", Rig.outcomeOf(() -> rig.own(rig.host.openDevice("no_such_device"))), NOT_FOUND));
        cases.add("device/unknown_port", CONTRACT, rig -> {
            DevicePort beyond = new DevicePort(
                    rig.device.devicePort().device(), rig.device.info().ports().size() + 1);
            rig.expect("opening", Rig.outcomeOf(() -> rig.own(rig.host.openDevice(beyond))), NOT_FOUND);
        });
        cases.add("device/queue_pair_address", CONTRACT, Setup.of(RC), (rig, a, b) -> {
            QueuePairAddress address = a.qp.address();
            PortInfo port = rig.device.port();
            rig.expect("the number", address.number(), a.qp.number());
            rig.expect(
                    "it is neither reserved nor the peer's",
                    address.number() > 1 && address.number() != b.qp.number(),
                    true);
            rig.expect("the LID", address.lid(), port.lid());
            rig.expect(
                    "the GID is the port's",
                    port.gids().stream().anyMatch(entry -> entry.gid().equals(address.gid())),
                    true);
            rig.expect("the MTU", address.mtu(), port.activeMtu().min(Setup.PATH_SETTINGS.maxMtu()));
        });
    }

    private static void addHost(Catalog cases) {
        cases.add("host/allocations_start_a_page", CONTRACT, rig -> {
            int bytes = rig.host.pageBytes();
            rig.insist(bytes + " is a page size", bytes >= End.PAGE_BYTES && Integer.bitCount(bytes) == 1, true);
            for (int region = 0; region < 4; region++) {
                rig.expect("the offset in its page", rig.page().address() % bytes, 0);
            }
        });
        cases.add(
                "host/sleep_lasts_its_duration",
                CONTRACT,
                rig -> rig.expectNothingUntilDeadline(_ -> {
                    rig.host.sleep(Rig.QUIET);
                    return null;
                }));
        cases.add(
                "host/sleep_is_interruptible",
                CONTRACT,
                rig -> rig.expectInterruptible(() -> rig.host.sleep(Rig.PATIENCE)));
        cases.add("host/idle_throws_after_its_deadline", CONTRACT, rig -> {
            long deadline = rig.host.nanoTime();
            rig.pause();
            rig.expect("idle", Rig.outcomeOf(() -> rig.host.idle(deadline)), TIMED_OUT);
            rig.expect("tryIdle", rig.host.tryIdle(deadline), false);
        });
        cases.add("host/idle_returns_when_data_arrives", CONTRACT, Setup.of(RC), (rig, a, b) -> {
            long before = b.memory.word(0);
            long tooLate = rig.host.deadlineAfter(Rig.PATIENCE.dividedBy(2));
            long deadline = rig.deadline();
            a.post(a.start(1, WRITE).buffer(a.region, 0, 8));
            while (b.memory.word(0) == before) {
                rig.host.idle(deadline);
            }
            rig.expect("it returned in time", rig.host.nanoTime() < tooLate, true);
        });
    }
}
