package dev.verbatim.verbs.checked;

import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.PARTITION_INDEX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.CALLS_REAL_METHODS;
import static org.mockito.Mockito.mock;

import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.FakeProvider;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.provider.HostDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a queue pair takes from the connection manager. */
class ManagedPathTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    @ParameterizedTest
    @CsvSource({"true, 0, 3", "false, 0, 3", "true, 2, 2", "false, 2, 2"})
    void thePartitionIsTheOneFoundUnlessTheSettingsNameAnother(boolean active, int named, int wanted) {
        assertThat(lastSet(PARTITION_INDEX, active, PathSettings.defaults().partitionIndex(named)))
                .isEqualTo(wanted);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theAcknowledgementTimeoutIsTheOneFoundUnlessOneWasSet(boolean active) {
        PathSettings defaults = PathSettings.defaults();

        assertThat(lastSet(ACK_TIMEOUT_CODE, active, defaults)).isEqualTo(19);
        assertThat(lastSet(ACK_TIMEOUT_CODE, active, defaults.ackTimeoutCode(14)))
                .isEqualTo(14);
    }

    @ParameterizedTest
    @CsvSource({"198.51.100.130, 198.51.100.129", "198.51.100.127, 198.51.100.1", "192.0.2.200, 192.0.2.1"})
    void withoutARoutingTableTheSourceSharesTheMostBitsWithThePeer(String peer, String source) {
        List<InetAddress> own = Stream.of("192.0.2.1", "198.51.100.1", "198.51.100.129")
                .map(InetAddress::ofLiteral)
                .toList();

        assertThat(mock(HostDriver.class, CALLS_REAL_METHODS)
                        .chooseSource(own, new InetSocketAddress(InetAddress.ofLiteral(peer), 1)))
                .isEqualTo(InetAddress.ofLiteral(source));
    }

    private static int lastSet(QueuePairAttribute attribute, boolean active, PathSettings path) {
        FakeProvider provider = new FakeProvider("fake", 0, false);
        try (Host host = provider.open(HostOptions.defaults());
                Device device = host.openDevice();
                ProtectionDomain pd = device.createProtectionDomain();
                CompletionQueue cq = device.createCompletionQueue(8);
                QueuePair qp = pd.createQueuePair(QueuePairSpec.reliable(cq).path(path));
                Listener listener = host.listen(host.resolve("*:0"))) {
            qp.initialize();
            (active
                            ? qp.connect(listener.address(), new byte[0], TIMEOUT)
                            : listener.poll().accept(qp, new byte[0], TIMEOUT))
                    .close();
        }

        return provider.transitions.stream()
                .flatMapToInt(step -> step.get(attribute).stream())
                .boxed()
                .toList()
                .getLast();
    }
}
