package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Route;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.queue.Receiver;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.provider.CompletionEntry;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Receives for UD, with 40 bytes of route header in front of each payload. */
final class DatagramResponder implements Responder {
    private static final int HEADER_BYTES = QueuePair.DATAGRAM_HEADER_BYTES;
    private static final int TRANSPORT_HEADERS_BYTES = 24;
    private static final int UDP_BYTES = 8;
    private static final int IPV4_BYTES = 20;
    private static final byte UDP = 17;
    private static final byte INFINIBAND_TRANSPORT = 0x1B;

    // What a device leaves undefined is filled with this, so that no program comes to rely on it.
    private static final byte JUNK = (byte) 0xA5;

    private final SimQueuePair owner;
    private final Placer placer;
    private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);

    DatagramResponder(SimQueuePair owner) {
        this.owner = owner;
        this.placer = new Placer(owner);
    }

    @Override
    public void onRequest(Packet packet) {
        Receiver receiver = owner.receiver;
        if (packet.queueKey != owner.attributes.queueKey
                || packet.payloadBytes > owner.port().mtu.bytes()
                || !receiver.claim()) {
            return;
        }
        int totalBytes = HEADER_BYTES + packet.payloadBytes;
        if (totalBytes > receiver.capacityBytes()) {
            Refusal.tooShort(totalBytes, receiver).inflictOn(owner);
            return;
        }
        Route route = packet.route();
        writeHeader(route, packet.payloadBytes);
        if (!receiver.fill(0, header.array(), HEADER_BYTES, Protection.Sink.DIRECT)
                || !receiver.fill(HEADER_BYTES, packet.payload(), packet.payloadBytes, placer.of(packet))) {
            Refusal.badBuffer(receiver).inflictOn(owner);
            return;
        }
        CompletionEntry entry = receiver.complete(Opcode.RECEIVE, totalBytes, packet.solicited);
        entry.hasImmediate = packet.hasImmediate;
        entry.immediateOrKey = packet.extra;
        entry.hasRouteHeader = route.path.route() != null;
        entry.sourceQueuePairNumber = packet.sourceNumber;
        entry.sourceLid = route.source.lid();
        entry.serviceLevel = route.path.serviceLevel();
    }

    private void writeHeader(Route route, int payloadBytes) {
        Arrays.fill(header.array(), JUNK);
        AddressVector.GlobalRoute global = route.path.route();
        if (global == null) {
            return;
        }
        boolean roce = route.source.linkLayer == LinkLayer.ETHERNET;
        int following = (roce ? UDP_BYTES : 0) + TRANSPORT_HEADERS_BYTES + payloadBytes;
        Gid from = route.sourceGid();
        Gid to = global.destination();
        if (to.isIpv4()) {
            header.position(HEADER_BYTES - IPV4_BYTES)
                    .put((byte) 0x45)
                    .put((byte) global.trafficClass())
                    .putShort((short) (IPV4_BYTES + following))
                    .putInt(0)
                    .put((byte) global.hopLimit())
                    .put(UDP)
                    .putShort((short) 0)
                    .putInt((int) from.low())
                    .putInt((int) to.low());
        } else {
            header.position(0)
                    .putInt(6 << 28 | global.trafficClass() << 20 | global.flowLabel())
                    .putShort((short) following)
                    .put(roce ? UDP : INFINIBAND_TRANSPORT)
                    .put((byte) global.hopLimit())
                    .putLong(from.high())
                    .putLong(from.low())
                    .putLong(to.high())
                    .putLong(to.low());
        }
    }

    @Override
    public void stop() {
        // A datagram is placed in one step, and the device lands what is late of it.
    }
}
