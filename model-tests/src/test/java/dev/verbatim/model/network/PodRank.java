package dev.verbatim.model.network;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** One of the two ranks of {@link PodsTest}. It names no device, address or GID, and its message is striped over two rails. */
final class PodRank {
    private static final Duration PATIENCE = Duration.ofMinutes(4);
    private static final int MESSAGE_BYTES = 100_001;

    private PodRank() {}

    static void main() {
        EndpointConfig config = EndpointConfig.defaults()
                .with(Setting.RAILS, 2)
                .with(Setting.POOL_INITIAL, 32)
                .with(Setting.SHARED_RECEIVES_INITIAL, 16)
                .with(Setting.TIMEOUT, PATIENCE)
                .with(Setting.PEER_TIMEOUT, PATIENCE);
        try (Host host = Verbs.open();
                Job job = Job.fromLauncher(host, PATIENCE);
                Mesh mesh = Mesh.connect(job, config, PATIENCE)) {
            int peer = 1 - mesh.rank();
            Channel channel = mesh.channel(peer);
            if (mesh.rank() == 0) {
                channel.send(0, dataOf(0));
            }
            boolean intact;
            try (RetainedMessage message = channel.receive(PATIENCE)) {
                intact = message.segment().mismatch(MemorySegment.ofArray(dataOf(peer))) < 0;
            }
            if (mesh.rank() == 1) {
                channel.send(0, dataOf(1));
            }
            PortInfo port = mesh.endpoint().group().devices().getFirst().port();
            // In one write, or the launcher would mix it with the other rank's.
            System.out.print(String.format(
                    "rank %d has %s, selects %s, and got %s from %s%n",
                    mesh.rank(),
                    port.addresses().stream()
                            .filter(Inet4Address.class::isInstance)
                            .toList(),
                    Stream.of("auto", "net1", "192.0.2.0/24")
                            .map(text -> GidSelector.parse(text).select(port).gid())
                            .distinct()
                            .toList(),
                    intact ? "rank " + peer + "'s data" : "other data",
                    channel.remoteAddress().getAddress().getHostAddress()));
            mesh.barrier(PATIENCE);
        }
    }

    private static byte[] dataOf(int rank) {
        byte[] data = new byte[MESSAGE_BYTES];
        new SplittableRandom(rank).nextBytes(data);
        return data;
    }
}
