package dev.verbatim.model.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("neutral")
class NeutralRogueTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void arbitraryBytesCloseOnlyTheirOwnChannel(long seed) {
        try (Host host = Verbs.open();
                RogueHarness harness = new RogueHarness(host, host, host, 1, seed)) {
            for (int rogue = 0; rogue < 20; rogue++) {
                harness.rideOutRogue();
            }
            harness.finish();
            assertThat(harness.seen).contains("message delivered", "ring written", "PROTOCOL_VIOLATION");
        }
    }
}
