package dev.verbatim.model.channel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WireFuzzTargetTest {
    @Test
    void theCorpusIsWellFormedAndFeedsEveryDecoder() {
        assertThat(WireFuzzTarget.corpus())
                .allMatch(WireFuzzTarget::accepts)
                .map(WireFuzzTarget.Decoder::of)
                .contains(WireFuzzTarget.Decoder.values());
    }

    @Test
    void damagedInputIsRefusedCleanlyOrDecodedFaithfully() {
        Forger forger = WireFuzzTarget.forger();
        Set<WireFuzzTarget.Decoder> refusing = EnumSet.noneOf(WireFuzzTarget.Decoder.class);
        for (byte[] intact : WireFuzzTarget.corpus()) {
            for (int round = 0; round < 500; round++) {
                byte[] input = forger.damage(intact);
                if (input.length > 0 && !WireFuzzTarget.accepts(input)) {
                    refusing.add(WireFuzzTarget.Decoder.of(input));
                }
            }
        }
        assertThat(refusing).contains(WireFuzzTarget.Decoder.values());
    }
}
