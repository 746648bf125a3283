package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final int PEERS = 1100;

    @Test
    void asManyPeersMayWaitAsAnEndpointHasChannels() {
        assertThat(refusalsOfABurst(Rig.SMALL)).isEmpty();
    }

    @Test
    void aFullBacklogSaysSo() {
        assertThat(refusalsOfABurst(Rig.SMALL.with(Setting.MAX_CHANNELS, PEERS - 3)))
                .hasSize(3)
                .allSatisfy(refusal -> assertThat(refusal).contains("backlog", "1097"));
    }

    private static List<String> refusalsOfABurst(EndpointConfig serverConfig) {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", serverConfig);
            Node client = rig.add("client", Rig.SMALL);
            server.polled = false;
            List<Channel> channels = Stream.generate(() -> client.endpoint.startConnect(server.address(), Rig.TIMEOUT))
                    .limit(PEERS)
                    .toList();
            client.endpoint.progressUntil(() -> false, Duration.ofMillis(100));
            return channels.stream()
                    .flatMap(channel -> channel.failure().stream())
                    .map(Throwable::getMessage)
                    .toList();
        }
    }
}
