package dev.verbatim.sim.machine;

import dev.verbatim.sim.fabric.Node;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.hca.Hca;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.trace.Note;
import java.util.List;

/** Carries out the faults that break things. Their opportunities are the arrivals of packets, so they strike mid-work. */
public record DestructiveFaults(Scheduler scheduler, Cluster cluster) {
    private static final List<Fault> PARTITIONS =
            List.of(Fault.PARTITION, Fault.REPEATED_PARTITION, Fault.ONE_WAY_PARTITION);

    void beforeArrival(Packet packet, Port port) {
        String host = port.node.name;
        Node sender = packet.route().source.node;
        Hca hca = cluster.get(host).hca(port.name.device());
        int number = port.name.port();
        for (Fault fault : PARTITIONS) {
            boolean bothWays = fault != Fault.ONE_WAY_PARTITION;
            outage(
                    fault,
                    host,
                    () -> sender.countOutage(port.node, bothWays, 1),
                    () -> sender.countOutage(port.node, bothWays, -1));
        }
        // The end of a flap must not bring up a port that the program took down.
        if (port.isActive()) {
            outage(
                    Fault.PORT_FLAP,
                    host,
                    () -> hca.setPortActive(number, false),
                    () -> cluster.get(host).hca(hca.name).setPortActive(number, true));
        }
        if (scheduler.faults.strike(Fault.ADDRESS_CHANGE, host) > 0) {
            hca.changeAddresses(number);
        }
        if (scheduler.faults.strike(Fault.QUEUE_PAIR_ERROR, host) > 0) {
            hca.breakQueuePair(packet.destinationNumber);
        }
        if (scheduler.faults.strike(Fault.DEVICE_ERROR, host) > 0) {
            hca.breakDown();
        }
    }

    /** Is the opportunity for a fault that lasts a while. */
    public void outage(Fault fault, String host, Runnable begin, Runnable end) {
        long nanos = scheduler.faults.strike(fault, host);
        if (nanos > 0) {
            begin.run();
            scheduler.timeline.schedule(
                    Event.of(() -> {
                        scheduler.recorder.note(host, Note.Kind.FAULT, fault + " ends");
                        end.run();
                    }),
                    scheduler.timeline.after(nanos));
        }
    }
}
