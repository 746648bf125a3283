package dev.verbatim.sim.reported;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.BiConsumer;

/** One end of an RC connection with short queues and a completion channel. */
final class Peer implements AutoCloseable {
    static final int BYTES = 8192;
    static final int DEPTH = 8;
    static final Duration PATIENCE = Duration.ofSeconds(10);

    final Host host;
    final Device device;
    final ProtectionDomain pd;
    final CompletionChannel channel;
    final CompletionQueue cq;
    final MemoryRegion region;
    final MemorySegment memory;
    final QueuePair qp;

    Peer(Host host) {
        this.host = host;
        device = host.openDevice();
        pd = device.createProtectionDomain();
        channel = device.createCompletionChannel();
        cq = device.createCompletionQueue(CompletionQueueSpec.ofDepth(2 * DEPTH).channel(channel));
        region = pd.allocate(BYTES, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ);
        memory = region.segment();
        qp = pd.createQueuePair(QueuePairSpec.reliable(cq).sendDepth(DEPTH).receiveDepth(DEPTH));
    }

    /** A program for two connected peers. */
    interface Program {
        void run(Peer client, Peer server) throws Exception;
    }

    /** Runs a program on the calling thread, between two connected peers that it closes afterwards. */
    static void connected(Simulation sim, Program program) throws Exception {
        try (Peer client = new Peer(sim.addHost("client"));
                Peer server = new Peer(sim.addHost("server"))) {
            client.qp.connect(server.qp.address());
            server.qp.connect(client.qp.address());
            program.run(client, server);
        }
    }

    /** Runs a body on each of two connected peers. */
    static void concurrently(Simulation sim, BiConsumer<Peer, Peer> onClient, BiConsumer<Peer, Peer> onServer)
            throws Exception {
        connected(sim, (client, server) -> {
            sim.spawn("client", _ -> run(onClient, client, server));
            sim.spawn("server", _ -> run(onServer, server, client));
            sim.run();
        });
    }

    private static boolean run(BiConsumer<Peer, Peer> body, Peer self, Peer other) {
        body.accept(self, other);
        return true;
    }

    /** Waits for one successful completion and returns its id. */
    long await() {
        long[] id = {0};
        awaitOne(completion -> {
            completion.throwIfFailed();
            id[0] = completion.id();
        });
        return id[0];
    }

    void awaitOne(CompletionHandler handler) {
        long deadline = host.deadlineAfter(PATIENCE);
        while (cq.poll(1, handler) == 0) {
            host.idle(deadline);
        }
    }

    void write(long id, Peer to, SendFlags flags) {
        assertThat(qp.postWrite(id, region, 0, 8, to.region.remote(), 0, flags))
                .as("room for WRITE %d", id)
                .isTrue();
    }

    @Override
    public void close() {
        qp.close();
        region.close();
        cq.close();
        channel.close();
        pd.close();
        device.close();
    }
}
