package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The bug in the README's picture, which scripts/screenshot-trace draws. A client takes the server's reply to mean that
 * its own SEND has completed, and reuses the buffer. If the acknowledgement was lost, the device still owns it.
 */
final class ReplyIsNoCompletion {
    private static final long REQUEST = 1;
    private static final long REPLY = 2;

    private ReplyIsNoCompletion() {}

    static void run(Simulation sim) {
        try (End client = new End(sim.addHost("client"));
                End server = new End(sim.addHost("server"))) {
            client.connectTo(server);
            client.qp.postReceive(REPLY, client.region, 8, 8);
            server.qp.postReceive(REQUEST, server.region, 0, 8);

            client.qp.postSend(REQUEST, client.region, 0, 8, SIGNALED);
            await(server, REQUEST);
            server.qp.postSend(REPLY, server.region, 8, 8, SIGNALED);
            await(client, REPLY);
            sim.note("client", "has the reply, and reuses the request's buffer");
            client.memory.set(JAVA_LONG, 0, 42);
            sim.advance(Duration.ofSeconds(5));
        }
    }

    private static void await(End end, long id) {
        long deadline = end.host.deadlineAfter(Duration.ofSeconds(10));
        boolean[] seen = {false};
        while (!seen[0]) {
            if (end.cq.poll(1, completion -> seen[0] = completion.id() == id) == 0) {
                end.host.idle(deadline);
            }
        }
    }

    /** Finds the bug, shrinks it, and writes its page to a file. */
    public static void main(String[] arguments) throws IOException {
        Outcome shrunk = Fuzzer.of("reply", ReplyIsNoCompletion::run)
                .faults(Faults.randomly(Fault.PACKET_LOSS))
                .search(1, 2000)
                .orElseThrow();
        System.out.print(shrunk.report());
        shrunk.trace().writeHtml(Path.of(arguments[0]), "A reply is not a completion");
    }
}
