package dev.verbatim.sim;

import dev.verbatim.sim.fabric.Node;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.hca.Hca;
import dev.verbatim.sim.machine.Cluster;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.trace.Note;

/** Carries out the faults that break things. Their opportunities are the arrivals of packets, so they strike mid-work. */
record Saboteur(HandOffScheduler scheduler, Cluster cluster, Hosts hosts) {
    void beforeArrival(Packet packet, Port port) {
        String host = port.node.name;
        Node sender = packet.route().source.node;
        Hca hca = cluster.get(host).hca(port.name.device());
        int number = port.name.port();
        outage(
                Fault.PARTITION,
                host,
                () -> port.node.setConnected(sender, false),
                () -> port.node.setConnected(sender, true));
        outage(
                Fault.PORT_FLAP,
                host,
                () -> hca.setPortActive(number, false),
                () -> cluster.get(host).hca(hca.name).setPortActive(number, true));
        if (scheduler.faults.strike(Fault.QUEUE_PAIR_ERROR, host) > 0) {
            hca.breakQueuePair(packet.destinationNumber);
        }
        if (scheduler.faults.strike(Fault.DEVICE_ERROR, host) > 0) {
            hca.breakDown();
        }
        if (hosts.runsOnlyDaemons(host)) {
            outage(Fault.HOST_CRASH, host, () -> hosts.crash(host), () -> hosts.restart(host));
        }
    }

    private void outage(Fault fault, String host, Runnable begin, Runnable end) {
        long nanos = scheduler.faults.strike(fault, host);
        if (nanos > 0) {
            begin.run();
            scheduler.timeline.schedule(
                    Event.of(() -> {
                        scheduler.journal.note(host, Note.Kind.FAULT, fault + " ends");
                        end.run();
                    }),
                    scheduler.timeline.after(nanos));
        }
    }
}
