package dev.verbatim.sim.hca;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.PacketReceiver;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.KeyTable;
import dev.verbatim.sim.memory.PostedWrites;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.sim.transport.SimQueuePair;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One device of a machine. Programs may open it several times, and then share its numbers and limits. */
public final class Hca implements PacketReceiver {

    public final String name;
    public final List<Port> ports;

    final HostMemory host;
    final Fabric fabric;
    final DeviceProfile profile;
    final KeyTable keys;
    final QueueSizes sizes;
    final PostedWrites writes;
    final QueuePairNumbers numbers;
    final Set<SimQueuePair> queuePairs = new LinkedHashSet<>();
    final List<SimDevice> openers = new ArrayList<>();

    int completionQueues;
    int queuePairsCreated;
    int lastFreedNumber;

    private final int numaNode;
    private boolean dead;

    public Hca(HostMemory host, Fabric fabric, QueuePairNumbers numbers, List<Port> ports, int numaNode) {
        this.name = ports.getFirst().name.device();
        this.host = host;
        this.fabric = fabric;
        this.profile = ports.getFirst().profile;
        this.sizes = new QueueSizes(name, profile);
        this.numbers = numbers;
        this.writes = new PostedWrites(host.scheduler().timeline);
        this.numaNode = numaNode;
        this.keys = new KeyTable(host, profile.limits().regions());
        this.ports = ports;
        ports.forEach(port -> port.plug(this));
    }

    @Override
    public @Nullable SimQueuePair queuePair(int number) {
        return numbers.find(this, number);
    }

    /** Returns false if there is no such queue pair. */
    public boolean breakQueuePair(int number) {
        SimQueuePair queuePair = numbers.find(this, number);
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

    void ensureAnswers() {
        if (isMute()) {
            ensureAlive();
        }
    }

    void ensureAlive() {
        if (dead) {
            throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, name + " has failed; close all that uses it");
        }
    }

    @Override
    public void receive(Packet packet, int port) {
        SimQueuePair queuePair = numbers.find(this, packet.destinationNumber);
        if (queuePair != null && !dead) {
            queuePair.onPacket(packet, port);
        }
    }

    @Override
    public void landWrites() {
        writes.land();
    }

    /** Returns whether the device has failed in the way that leaves it unable to answer anything. */
    boolean isMute() {
        return dead && profile.has(Quirk.DIES_WITHOUT_FLUSHING);
    }

    /** Opens a queue's entry, which holds its memory against its process's pin limit if the device pins that. */
    ResourceTracker.Entry openQueue(HostMemory process, String what, long bytes) {
        return process.resources().open(what, profile.has(Quirk.PINS_QUEUES) ? bytes : 0);
    }

    public DeviceDriver open(HostMemory process) {
        ensureAlive();
        return new SimDevice(this, process);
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

    public void changeAddresses(int number) {
        info().port(number);
        Port port = ports.get(number - 1);
        fabric.readdress(port);
        AsyncEvent.Kind kind =
                port.linkLayer == LinkLayer.ETHERNET ? AsyncEvent.Kind.GID_CHANGE : AsyncEvent.Kind.LID_CHANGE;
        openers.forEach(opener -> opener.events.offer(new DeviceEvent(kind, null, number, "")));
    }

    /** Stops all queue pairs for good. */
    public void stop(String why) {
        dead = true;
        writes.land();
        queuePairs.forEach(queuePair -> queuePair.failWithDevice(why));
    }

    public DeviceInfo info() {
        return new DeviceInfo(
                name,
                ports.getFirst().guid,
                profile.vendorId(),
                profile.vendorPartId(),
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
