package dev.verbatim.model.smoke;

import static dev.verbatim.verbs.SendFlags.INLINE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the provider for real devices costs the process. */
@Tag("rxe")
class NativeResourcesTest {
    @Test
    void postingAndPollingAllocateNothing() {
        try (Rig rig = new Rig()) {
            MemoryRegion memory = rig.region();
            QueuePairSpec spec = QueuePairSpec.reliable(rig.completions).inlineBytes(8);
            QueuePair sender = rig.queuePair(spec);
            QueuePair receiver = rig.queuePair(spec);
            Rig.connect(sender, receiver);
            CompletionHandler handler = Completion::throwIfFailed;
            long deadline = rig.deadline();
            Runnable messages = () -> {
                for (int message = 0; message < 200; message++) {
                    receiver.postReceive(1, memory, 0, 8);
                    sender.postSend(2, memory, 8, 8, message % 2 == 0 ? SIGNALED : SIGNALED.and(INLINE));
                    for (int done = 0; done < 2; done += rig.completions.poll(2, handler)) {
                        rig.host.idle(deadline);
                    }
                    var _ = rig.device.pollEvent();
                }
            };

            // Early rounds pay for linking, and for specialising method handles.
            assertThat(LongStream.range(0, 10)
                            .map(_ -> bytesAllocatedBy(messages))
                            .anyMatch(bytes -> bytes == 0))
                    .isTrue();
        }
    }

    @Test
    void closingEverythingReturnsEveryDescriptor() throws IOException {
        openAndCloseEverything();
        long before = openDescriptors();

        openAndCloseEverything();

        assertThat(openDescriptors()).isEqualTo(before);
    }

    private static void openAndCloseEverything() {
        try (Rig rig = new Rig()) {
            rig.own(rig.host.openSelector());
            rig.own(rig.device.createCompletionChannel());
            Listener listener = rig.own(rig.host.listen(
                    new InetSocketAddress(rig.device.port().addresses().getFirst(), 0)));
            rig.own(rig.queuePair(Transport.RC).startConnect(listener.address(), new byte[0], Rig.PATIENCE));
            assertThatThrownBy(() -> rig.host.listen(listener.address())).isInstanceOf(VerbsException.class);
        }
    }

    private static long bytesAllocatedBy(Runnable work) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        work.run();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    private static long openDescriptors() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.count();
        }
    }
}
