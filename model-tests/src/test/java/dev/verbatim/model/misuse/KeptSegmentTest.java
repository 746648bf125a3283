package dev.verbatim.model.misuse;

import static dev.verbatim.model.misuse.Peers.CONFIG;
import static dev.verbatim.model.misuse.Peers.TIMEOUT;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.Hazard;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code segment()} cannot be revoked, so its use after the end must show in another way. */
@SuppressWarnings("CheckReturnValue") // These programs are careless on purpose.
class KeptSegmentTest {
    private static final byte CONTENT = 7;

    @ParameterizedTest
    @CsvSource({"true, 64", "false, 64", "false, 5000", "false, 100000"})
    void aMessageIsOverwrittenWhenItsLastViewEnds(boolean ring, int bytes) {
        Peers.run(config(ring), peers -> {
            MemorySegment source = peers.allocate(bytes).fill(CONTENT);
            peers.out.trySend(0, source);
            peers.out.trySend(1, source);
            List<MemorySegment> kept = new ArrayList<>();
            List<RetainedMessage> retained = new ArrayList<>();
            peers.deliver(message -> {
                kept.add(message.segment());
                if (message.tag() == 1) {
                    retained.add(message.retain());
                    retained.add(message.retain());
                }
            });
            assertThat(kept.get(0).toArray(JAVA_BYTE)).doesNotContain(CONTENT);
            retained.get(0).close();
            assertThat(kept.get(1).toArray(JAVA_BYTE)).containsOnly(CONTENT);
            retained.get(1).close();
            assertThat(kept.get(1).toArray(JAVA_BYTE)).doesNotContain(CONTENT);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClaimMustNotBeWrittenAfterItsEnd(boolean ring) {
        for (Consumer<Claim> end : List.<Consumer<Claim>>of(Claim::commit, Claim::abort)) {
            for (int laterClaims : List.of(0, 100)) {
                Peers.assertRaises(Hazard.USED_AFTER_RELEASE, config(ring), peers -> {
                    Claim claim = peers.out.claim(1, 16, TIMEOUT);
                    MemorySegment kept = claim.segment().fill(CONTENT);
                    end.accept(claim);
                    peers.deliver();
                    assertThat(kept.toArray(JAVA_BYTE)).doesNotContain(CONTENT);
                    kept.set(JAVA_BYTE, 15, CONTENT);
                    claimMany(peers, laterClaims);
                });
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClaimMayBeWrittenInEveryWayBeforeItsEnd(boolean ring) {
        Peers.run(config(ring), peers -> {
            claimMany(peers, 100);
            Claim claim = peers.out.claim(1, 3, TIMEOUT).putByte(2, (byte) 3);
            claim.bytes().writeByte((byte) 1);
            claim.segment().set(JAVA_BYTE, 1, (byte) 2);
            claim.commit();
            peers.progress();
            try (RetainedMessage message = peers.in.receive(TIMEOUT)) {
                assertThat(message.toByteArray()).containsExactly(1, 2, 3);
            }
        });
    }

    private static EndpointConfig config(boolean ring) {
        return ring ? CONFIG.with(Setting.RING_THRESHOLD, 0) : CONFIG.with(Setting.RING_SLOTS, 0);
    }

    private static void claimMany(Peers peers, int count) {
        for (int index = 0; index < count; index++) {
            try (Claim claim = peers.out.claim(0, 16, TIMEOUT)) {
                claim.segment().fill(CONTENT);
            }
        }
    }
}
