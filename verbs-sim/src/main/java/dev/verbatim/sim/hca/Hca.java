package dev.verbatim.sim.hca;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Node;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.KeyTable;
import dev.verbatim.sim.memory.NumberTable;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.transport.SimQueuePair;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** One device of a machine. Programs may open it several times, and then share its numbers and limits. */
public final class Hca {
    private static final int FIRST_QUEUE_PAIR = 2;

    public final String name;
    public final List<Port> ports;

    final HostMemory host;
    final Fabric fabric;
    final DeviceProfile profile;
    final KeyTable keys;
    final NumberTable<SimQueuePair> queuePairs = new NumberTable<>(FIRST_QUEUE_PAIR);
    final List<SimDevice> openers = new ArrayList<>();

    int completionQueues;

    private final int numaNode;
    private boolean dead;

    public Hca(HostMemory host, Fabric fabric, Node node, int index, DeviceProfile profile) {
        this.name = "sim" + index;
        this.host = host;
        this.fabric = fabric;
        this.profile = profile;
        this.numaNode = index % 2;
        this.keys = new KeyTable(host, profile.limits().regions());
        this.ports = IntStream.rangeClosed(1, profile.ports())
                .mapToObj(port ->
                        fabric.attach(node, new DevicePort(name, port), profile, packet -> receive(packet, port)))
                .toList();
    }

    private void receive(Packet packet, int port) {
        SimQueuePair queuePair = queuePairs.get(packet.destinationNumber);
        if (queuePair != null && !dead) {
            queuePair.onPacket(packet, port);
        }
    }

    public DeviceDriver open() {
        return new SimDevice(this);
    }

    public void setPortActive(int number, boolean active) {
        info().port(number);
        Port port = ports.get(number - 1);
        if (port.isActive() != active) {
            port.setActive(active);
            AsyncEvent.Kind kind = active ? AsyncEvent.Kind.PORT_ACTIVE : AsyncEvent.Kind.PORT_ERR;
            openers.forEach(opener -> opener.events.offer(new DeviceEvent(kind, null, number, "")));
        }
    }

    /** Stops all queue pairs, as the kernel does when their process ends. */
    public void kill() {
        dead = true;
        queuePairs.values().forEach(queuePair -> queuePair.fail("its process was killed"));
    }

    DeviceInfo info() {
        return new DeviceInfo(
                name,
                ports.getFirst().guid,
                0,
                0,
                "simulated, profile " + profile.name(),
                OptionalInt.of(numaNode),
                profile.capabilities(),
                profile.limits(),
                ports.stream().map(Port::info).toList());
    }

    void ensureRoom(String what, int existing, int most) {
        if (existing >= most) {
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES,
                    name + " has no more than " + most + " " + what + "; close some first");
        }
    }
}
