package dev.verbatim.model.safety;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Verbs;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Opening, using and closing one of everything, again and again, leaves nothing behind. */
@Tag("neutral")
class LeakTest {
    private static final Path PROCESS = Path.of("/proc/self");
    private static final long HEAP_NOISE_BYTES = 128 * 1024;

    /** What the process holds. Where there is no /proc, the last three are 0. */
    private record Holdings(long heapBytes, int threads, long descriptors, long deviceMappings, long pinnedKibibytes) {
        static Holdings now() throws IOException {
            System.gc();
            long heapBytes = ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getCollectionUsage() != null)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
            int threads = ManagementFactory.getThreadMXBean().getThreadCount();
            if (!Files.isDirectory(PROCESS)) {
                return new Holdings(heapBytes, threads, 0, 0, 0);
            }
            try (Stream<Path> descriptors = Files.list(PROCESS.resolve("fd"))) {
                return new Holdings(
                        heapBytes,
                        threads,
                        descriptors.count(),
                        lines("maps", "infiniband").count(),
                        lines("status", "VmPin")
                                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                                .sum());
            }
        }

        private static Stream<String> lines(String file, String word) throws IOException {
            return Files.readAllLines(PROCESS.resolve(file)).stream().filter(line -> line.contains(word));
        }
    }

    @Test
    void cyclesLeakNoMemoryDescriptorOrThread() throws IOException {
        int cycles;
        try (Host host = Verbs.open()) {
            cycles = host.providerName().equals("sim") ? 10_000 : 200;
        }
        // Classes, method handles and the provider's own tables are made once.
        repeat(cycles / 10);
        Holdings before = Holdings.now();

        repeat(cycles);

        Holdings after = Holdings.now();
        assertThat(after.descriptors()).isLessThanOrEqualTo(before.descriptors());
        assertThat(after.threads()).isLessThanOrEqualTo(before.threads());
        assertThat(after.deviceMappings()).isLessThanOrEqualTo(before.deviceMappings());
        assertThat(after.pinnedKibibytes()).isLessThanOrEqualTo(before.pinnedKibibytes());
        assertThat(after.heapBytes() - before.heapBytes()).isLessThan(HEAP_NOISE_BYTES);
    }

    private static void repeat(int cycles) {
        for (int cycle = 0; cycle < cycles; cycle++) {
            assertThat(cycle().scope().isAlive())
                    .as("the region's memory is still allocated")
                    .isFalse();
        }
    }

    private static MemorySegment cycle() {
        try (Loopback loop = new Loopback()) {
            CompletionChannel channel = loop.own(loop.device.createCompletionChannel());
            CompletionQueue unread = loop.own(loop.device.createCompletionQueue(
                    CompletionQueueSpec.ofDepth(4).channel(channel)));
            SharedReceiveQueue shared = loop.own(loop.domain.createSharedReceiveQueue(4, 1));
            QueuePair qp = loop.queuePair(QueuePairSpec.reliable(loop.completions)
                    .receiveCompletions(unread)
                    .sharedReceiveQueue(shared));
            loop.own(loop.domain.createWindow());
            loop.own(loop.domain.createAddressHandle(qp.address()));
            loop.own(loop.host.listen(
                    new InetSocketAddress(loop.device.port().addresses().getFirst(), 0)));
            loop.own(loop.host.openSelector()).add(channel, () -> {});
            // An event, a completion and a receive are left for the closes to clear away.
            unread.arm();
            shared.postReceive(1);
            shared.postReceive(2);
            qp.postSend(3, loop.region, 0, 0, SIGNALED);
            loop.complete(1);
            return loop.region.segment();
        }
    }
}
