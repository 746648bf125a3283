package dev.verbatim.examples.log;

import dev.verbatim.examples.Demo;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Three replicas take a write, lose their leader, and take another. */
public final class Failover {
    private static final int FIRST_PORT = 7480;

    private Failover() {}

    public static void main(String... args) throws InterruptedException, TimeoutException {
        IO.println("the second leader's log is " + run());
    }

    /** Returns the log without its first entry, and without what a retry has added twice. */
    static List<Long> run() throws InterruptedException, TimeoutException {
        String own;
        try (Host host = Verbs.open()) {
            own = Demo.address(host).getAddress().getHostAddress();
        }
        List<String> addresses = IntStream.range(0, 3)
                .mapToObj(id -> own + ":" + (FIRST_PORT + id))
                .toList();
        List<Replica> replicas = IntStream.range(0, addresses.size())
                .mapToObj(id -> new Replica(id, addresses, new Storage()))
                .toList();
        try {
            replicas.forEach(Replica::start);
            append(replicas, 11).close();
            return append(replicas, 22).committed().stream().distinct().skip(1).toList();
        } finally {
            replicas.forEach(Replica::close);
        }
    }

    /** Asks each replica in turn, and returns the one that has taken the value. */
    private static Replica append(List<Replica> replicas, long value) throws InterruptedException, TimeoutException {
        for (int attempt = 0; attempt < 1000; attempt++) {
            Replica replica = replicas.get(attempt % replicas.size());
            try {
                replica.append(value).get(10, TimeUnit.SECONDS);
                return replica;
            } catch (ExecutionException notTheLeader) {
                Thread.sleep(50);
            }
        }
        throw new TimeoutException("no replica has come to lead");
    }
}
