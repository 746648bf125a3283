package dev.verbatim.examples.pingpong;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.verbatim.examples.Demo;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Verbs;
import java.net.InetSocketAddress;
import java.time.Duration;

/** A client sends a number, and a server sends back the next, again and again. */
public final class PingPong {
    private static final int ROUNDS = 100;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final byte[] NO_DATA = {};

    /** Where each end keeps the number that comes in, and the one that goes out. */
    private static final long IN = 0;

    private static final long OUT = Long.BYTES;

    private PingPong() {}

    public static void main(String... args) {
        try (Host host = Verbs.open();
                Listener listener = host.listen(Demo.address(host))) {
            Demo.run(() -> serve(host, listener), () -> IO.println("counted to " + count(host, listener.address())));
        }
    }

    /** Serves one client. */
    static void serve(Host host, Listener listener) {
        try (ConnectionRequest request = requireNonNull(listener.await(Long.MAX_VALUE));
                Device device = host.openDevice(request.devicePort());
                ProtectionDomain pd = device.createProtectionDomain();
                CompletionQueue sends = device.createCompletionQueue(1);
                CompletionQueue receives = device.createCompletionQueue(1);
                MemoryRegion region = pd.allocate(2 * Long.BYTES, LOCAL_WRITE);
                QueuePair qp = pd.createQueuePair(QueuePairSpec.reliable(sends).receiveCompletions(receives))) {
            qp.initialize();
            receive(qp, region); // The client may send as soon as it is accepted.
            try (Connection connection = request.accept(qp, NO_DATA, TIMEOUT)) {
                for (int round = 0; round < ROUNDS; round++) {
                    await(host, receives);
                    long number = region.segment().get(JAVA_LONG, IN);
                    receive(qp, region);
                    if (round > 0) {
                        await(host, sends); // Until then the device may read the last answer again.
                    }
                    send(qp, region, number + 1);
                }
                // The client leaves once it has the last answer, whose acknowledgement may never come.
                connection.awaitDisconnected(host.deadlineAfter(TIMEOUT));
            }
        }
    }

    /** Returns the last number that the server has sent. */
    static long count(Host host, InetSocketAddress server) {
        try (Device device = host.openDevice(host.route(server, TIMEOUT));
                ProtectionDomain pd = device.createProtectionDomain();
                CompletionQueue sends = device.createCompletionQueue(1);
                CompletionQueue receives = device.createCompletionQueue(1);
                MemoryRegion region = pd.allocate(2 * Long.BYTES, LOCAL_WRITE);
                QueuePair qp = pd.createQueuePair(QueuePairSpec.reliable(sends).receiveCompletions(receives));
                Connection _ = qp.connect(server, NO_DATA, TIMEOUT)) {
            long number = 0;
            for (int round = 0; round < ROUNDS; round++) {
                receive(qp, region);
                send(qp, region, number);
                await(host, sends); // An answer alone does not show that the device is done with the source.
                await(host, receives);
                number = region.segment().get(JAVA_LONG, IN);
            }
            return number;
        }
    }

    private static void receive(QueuePair qp, MemoryRegion region) {
        if (!qp.postReceive(0, region, IN, Long.BYTES)) {
            throw new IllegalStateException("the receive queue is full");
        }
    }

    private static void send(QueuePair qp, MemoryRegion region, long number) {
        region.segment().set(JAVA_LONG, OUT, number);
        if (!qp.postSend(0, region, OUT, Long.BYTES, SIGNALED)) {
            throw new IllegalStateException("the send queue is full");
        }
    }

    private static void await(Host host, CompletionQueue queue) {
        long deadline = host.deadlineAfter(TIMEOUT);
        while (queue.poll(1, Completion::throwIfFailed) == 0) {
            host.idle(deadline);
        }
    }
}
