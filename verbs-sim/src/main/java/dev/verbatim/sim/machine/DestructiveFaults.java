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

    // This runs for every packet, so nothing is looked up or allocated until a fault strikes.
    void beforeArrival(Packet packet, Port port) {
        String host = port.node.name;
        for (Fault fault : PARTITIONS) {
            long nanos = scheduler.faults.strike(fault, host);
            if (nanos > 0) {
                Node sender = packet.route().source.node;
                boolean bothWays = fault != Fault.ONE_WAY_PARTITION;
                sender.countOutage(port.node, bothWays, 1);
                endAfter(nanos, fault, host, () -> sender.countOutage(port.node, bothWays, -1));
            }
        }
        // The end of a flap must not bring up a port that the program took down.
        long flapNanos = port.isActive() ? scheduler.faults.strike(Fault.PORT_FLAP, host) : 0;
        if (flapNanos > 0) {
            hcaOf(port).setPortActive(port.name.port(), false);
            endAfter(flapNanos, Fault.PORT_FLAP, host, () -> hcaOf(port).setPortActive(port.name.port(), true));
        }
        if (scheduler.faults.strike(Fault.ADDRESS_CHANGE, host) > 0) {
            hcaOf(port).changeAddresses(port.name.port());
        }
        if (scheduler.faults.strike(Fault.QUEUE_PAIR_ERROR, host) > 0) {
            hcaOf(port).breakQueuePair(packet.destinationNumber);
        }
        if (scheduler.faults.strike(Fault.DEVICE_ERROR, host) > 0) {
            hcaOf(port).breakDown();
        }
    }

    private Hca hcaOf(Port port) {
        return cluster.get(port.node.name).hca(port.name.device());
    }

    /** Schedules the end of a fault that has struck. */
    public void endAfter(long nanos, Fault fault, String host, Runnable end) {
        scheduler.timeline.schedule(
                Event.of(() -> {
                    scheduler.recorder.note(host, Note.Kind.FAULT, fault + " ends");
                    end.run();
                }),
                scheduler.timeline.after(nanos));
    }
}
