package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;

/**
 * A run with every opcode, a loss and every NAK. What should be on the wire is worked out from the requests and
 * InfiniBand's table of opcodes, not from the trace. scripts/check-pcap runs the main method.
 */
final class EveryOpcode {
    static final int IMMEDIATE = 0x1122_3344;
    static final int QUEUE_KEY = 0x0BAD_CAFE;
    static final int ACK = 0x1F;
    private static final int SHORT = 61;
    private static final Duration MOMENT = Duration.ofNanos(20_000);

    /** Opcode, destination queue pair, PSN and, if there is one, the syndrome. */
    final Set<String> expected = new TreeSet<>();

    final End client;
    final End server;

    private final Simulation sim;
    private final int threePackets;
    private final SendBatch batch;
    private QueuePair sender;
    private QueuePair receiver;
    private int psn;

    EveryOpcode(Simulation sim) {
        this.sim = sim;
        client = new End(sim.addHost("client"));
        server = new End(sim.addHost("server"));
        // Keeps the numbers of the two ends apart.
        server.pd.createQueuePair(QueuePairSpec.reliable(server.cq));
        threePackets = 2 * client.qp.address().mtu().bytes() + SHORT;
        batch = client.pd.newSendBatch(1);
        client.memory.fill((byte) 'x');

        sendsAndWrites(Transport.UC, 0x20);
        sendsAndWrites(Transport.RC, 0x00);
        readsAndAtomics();
        invalidations();
        recoveries();
        refusals();
        datagrams();
    }

    static Simulation simulation(DeviceProfile profile) {
        return Simulation.builder()
                .profile(profile)
                .hazardChecks(false)
                .traceEvents(10_000)
                .build();
    }

    static String line(int opcode, int queuePair, int psn, Object syndrome) {
        return "%d,0x%06x,%d,%s".formatted(opcode, queuePair, psn & 0xFF_FFFF, syndrome);
    }

    private void open(Transport transport) {
        sender = client.pd.createQueuePair(QueuePairSpec.of(transport, client.cq));
        receiver = server.pd.createQueuePair(QueuePairSpec.of(transport, server.cq));
        psn = sender.address().firstPsn();
        if (transport == Transport.UD) {
            sender.activate(QUEUE_KEY);
            receiver.activate(QUEUE_KEY);
        } else {
            sender.connect(receiver.address());
            receiver.connect(sender.address());
        }
    }

    private void sendsAndWrites(Transport transport, int base) {
        RemoteRegion remote = server.region.remote();
        open(transport);
        receives(6);
        deliver(batch.send(1), threePackets, base, base + 1, base + 2);
        deliver(batch.send(1).immediate(IMMEDIATE), threePackets, base, base + 1, base + 3);
        deliver(batch.send(1), SHORT, base + 4);
        deliver(batch.send(1).immediate(IMMEDIATE), SHORT, base + 5);
        deliver(batch.write(1, remote, 0), threePackets, base + 6, base + 7, base + 8);
        deliver(batch.write(1, remote, 0).immediate(IMMEDIATE), threePackets, base + 6, base + 7, base + 9);
        deliver(batch.write(1, remote, 0), SHORT, base + 10);
        deliver(batch.write(1, remote, 0).immediate(IMMEDIATE), SHORT, base + 11);
    }

    private void readsAndAtomics() {
        RemoteRegion remote = server.region.remote();
        post(batch.read(1, remote, 0), threePackets, 12);
        answer(13, -1, ACK);
        answer(14, 0, "");
        answer(15, 1, ACK);
        psn += 2;
        post(batch.read(1, remote, 0), SHORT, 12);
        answer(16, -1, ACK);
        post(batch.compareSwap(1, remote, End.BYTES - 8, 0, 7), 8, 19);
        answer(18, -1, ACK);
        post(batch.fetchAdd(1, remote, End.BYTES - 8, 5), 8, 20);
        answer(18, -1, ACK);
    }

    private void invalidations() {
        receives(2);
        deliver(batch.send(1).invalidating(boundKey()), threePackets, 0, 1, 22);
        deliver(batch.send(1).invalidating(boundKey()), SHORT, 23);
    }

    private int boundKey() {
        MemoryWindow window = server.pd.createWindow();
        MemoryRegion region = server.pd.allocate(64, Access.LOCAL_WRITE, Access.BIND_WINDOW);
        receiver.post(server.pd.newSendBatch(1).bind(1, window, region, 0, 64, Set.of(Access.REMOTE_READ)));
        sim.advance(MOMENT);
        return window.remote().key();
    }

    private void recoveries() {
        post(batch.send(1), SHORT, 4);
        answer(17, -1, 0x20 + PathSettings.defaults().rnrDelayCode());
        receives(3);
        sim.advance(Duration.ofSeconds(1));
        answer(17, -1, ACK);

        sim.partition("client", "server");
        post(batch.send(1), SHORT, 4);
        sim.heal("client", "server");
        answer(17, -1, 0x60);
        deliver(batch.send(1), SHORT, 4);
    }

    private void refusals() {
        open(Transport.RC);
        receiver.postReceive(1, server.region, 0, 1);
        post(batch.send(1), SHORT, 4);
        answer(17, -1, 0x61);

        open(Transport.RC);
        post(batch.rawWrite(1, server.region.address(), 1), SHORT, 10);
        answer(17, -1, 0x62);

        open(Transport.RC);
        try (MemoryRegion gone = server.pd.allocate(SHORT, Access.LOCAL_WRITE)) {
            receiver.postReceive(1, gone, 0, SHORT);
        }
        post(batch.send(1), SHORT, 4);
        answer(17, -1, 0x63);
    }

    private void datagrams() {
        open(Transport.UD);
        receives(2);
        AddressHandle path = client.pd.createAddressHandle(receiver.address());
        post(batch.send(1).to(path, receiver.number(), QUEUE_KEY), SHORT, 100);
        post(batch.send(1).to(path, receiver.number(), QUEUE_KEY).immediate(IMMEDIATE), SHORT, 101);
    }

    private void receives(int count) {
        for (int each = 0; each < count; each++) {
            receiver.postReceive(each, server.region, 0, End.BYTES);
        }
    }

    private void deliver(SendBatch request, int bytes, int... opcodes) {
        post(request, bytes, opcodes);
        if (sender.transport() == Transport.RC) {
            answer(17, -1, ACK);
        }
    }

    private void post(SendBatch request, int bytes, int... opcodes) {
        sender.post(request.buffer(client.region, 0, bytes).flags(SIGNALED));
        batch.clear();
        sim.advance(MOMENT);
        for (int opcode : opcodes) {
            expected.add(line(opcode, receiver.number(), psn++, ""));
        }
    }

    private void answer(int opcode, int fromNextPsn, Object syndrome) {
        expected.add(line(opcode, sender.number(), psn + fromNextPsn, syndrome));
    }

    /** Writes PROFILE.pcap and PROFILE.expected into a folder, for each profile. */
    public static void main(String[] arguments) throws IOException {
        for (DeviceProfile profile : DeviceProfile.builtIn()) {
            try (Simulation sim = simulation(profile)) {
                Files.write(Path.of(arguments[0], profile.name() + ".expected"), new EveryOpcode(sim).expected);
                sim.trace().writePcap(Path.of(arguments[0], profile.name() + ".pcap"));
            }
        }
    }
}
