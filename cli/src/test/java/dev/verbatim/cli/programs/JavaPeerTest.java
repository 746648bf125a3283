package dev.verbatim.cli.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.linux.NativeProgram;
import dev.verbatim.linux.NativePrograms;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Java service and a native program on one fabric. {@code rdma_server} and {@code rdma_client} exchange 16 bytes each way. */
@Tag("programs")
class JavaPeerTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int BYTES = 16;

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "strict"})
    void aNativeClientCallsAJavaServer(String profile) {
        try (Simulation sim = Simulation.builder()
                        .profile(DeviceProfile.named(profile))
                        .build();
                NativePrograms programs = NativePrograms.on(sim)) {
            Task<Long> received = sim.spawn(
                    "server",
                    host -> exchange(host, queuePair -> {
                        try (Listener listener = host.listen(host.resolve("*:7471"))) {
                            return listener.await(host.deadlineAfter(TIMEOUT)).accept(queuePair, new byte[0], TIMEOUT);
                        }
                    }));
            NativeProgram client = programs.start("client", "rdma_client");
            assertThat(client.awaitExit(TIMEOUT)).as(client::output).isZero();
            sim.run();
            assertThat(received.get()).isEqualTo(BYTES);
        }
    }

    @Test
    void aJavaClientCallsANativeServer() {
        try (Simulation sim = Simulation.create(1);
                NativePrograms programs = NativePrograms.on(sim)) {
            NativeProgram server = programs.start("server", "rdma_server");
            assertThat(server.awaitListening(7471, TIMEOUT)).isTrue();
            Task<Long> received = sim.spawn(
                    "client",
                    host -> exchange(
                            host, queuePair -> queuePair.connect(host.resolve("server:7471"), new byte[0], TIMEOUT)));
            assertThat(server.awaitExit(TIMEOUT)).as(server::output).isZero();
            sim.run();
            assertThat(received.get()).isEqualTo(BYTES);
        }
    }

    private static long exchange(Host host, Function<QueuePair, Connection> connect) {
        try (Device device = host.openDevice();
                ProtectionDomain domain = device.createProtectionDomain();
                CompletionQueue completions = device.createCompletionQueue(CompletionQueueSpec.ofDepth(4));
                MemoryRegion buffers = domain.allocate(2 * BYTES, Access.LOCAL_WRITE);
                QueuePair queuePair = domain.createQueuePair(QueuePairSpec.reliable(completions))) {
            queuePair.initialize();
            queuePair.postReceive(1, buffers, 0, BYTES);
            try (Connection _ = connect.apply(queuePair)) {
                queuePair.postSend(2, buffers, BYTES, BYTES, SendFlags.SIGNALED);
                long[] received = {0};
                for (int done = 0; done < 2; host.idle(host.deadlineAfter(Duration.ofMillis(1)))) {
                    done += completions.poll(2, completion -> {
                        completion.throwIfFailed();
                        received[0] += completion.id() == 1 ? completion.byteCount() : 0;
                    });
                }
                return received[0];
            }
        }
    }
}
