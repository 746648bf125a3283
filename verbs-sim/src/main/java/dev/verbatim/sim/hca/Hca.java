package dev.verbatim.sim.hca;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fabric.Terminal;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.KeyTable;
import dev.verbatim.sim.memory.NumberTable;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.transport.SimQueuePair;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One device of a machine. Programs may open it several times, and then share its numbers and limits. */
public final class Hca implements Terminal {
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

    public Hca(HostMemory host, Fabric fabric, List<Port> ports, int numaNode, DeviceProfile profile) {
        this.name = ports.getFirst().name.device();
        this.host = host;
        this.fabric = fabric;
        this.profile = profile;
        this.numaNode = numaNode;
        this.keys = new KeyTable(host, profile.limits().regions());
        this.ports = ports;
        ports.forEach(port -> port.plug(this));
    }

    @Override
    public @Nullable SimQueuePair queuePair(int number) {
        return queuePairs.get(number);
    }

    /** Returns false if there is no such queue pair. */
    public boolean breakQueuePair(int number) {
        SimQueuePair queuePair = queuePairs.get(number);
        if (queuePair != null) {
            queuePair.breakDown("an injected fault broke it");
        }
        return queuePair != null;
    }

    public void breakDown() {
        if (!dead) {
            openers.forEach(opener -> opener.events.offer(new DeviceEvent(AsyncEvent.Kind.DEVICE_FATAL, null, 0, "")));
            stop("its device failed");
        }
    }

    void ensureAlive() {
        if (dead) {
            throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, name + " has failed; close all that uses it");
        }
    }

    @Override
    public void receive(Packet packet, int port) {
        SimQueuePair queuePair = queuePairs.get(packet.destinationNumber);
        if (queuePair != null && !dead) {
            queuePair.onPacket(packet, port);
        }
    }

    public DeviceDriver open() {
        ensureAlive();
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

    /** Stops all queue pairs for good. */
    public void stop(String why) {
        dead = true;
        queuePairs.values().forEach(queuePair -> queuePair.fail(why));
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
        ensureAlive();
        if (existing >= most) {
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES,
                    name + " has no more than " + most + " " + what + "; close some first");
        }
    }
}
