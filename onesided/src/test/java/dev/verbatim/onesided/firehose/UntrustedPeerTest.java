package dev.verbatim.onesided.firehose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.onesided.device.PinAccount;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.sim.Simulation;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.Rails;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each side is given messages that the other would never send. */
class UntrustedPeerTest {
    private static final int PAGE = 4096;
    private static final int REGION = 2 * PAGE;
    private static final long WINDOW = 3;
    private static final long WINDOW_BYTES = 10 * REGION + 100;
    private static final Settings SETTINGS = new Settings(
            List.of(),
            new Rails(1, 1),
            PathSettings.defaults(),
            Allocator.standard(),
            Duration.ofSeconds(1),
            Settings.UNLIMITED,
            8 * PAGE,
            REGION,
            PAGE,
            0,
            1,
            Path.of(""),
            PAGE);

    @AutoClose
    private final Simulation sim = Simulation.create(1);

    private final Host host = sim.addHost("target");
    private final MemorySegment memory = host.openArena().allocate(WINDOW_BYTES, PAGE);
    private final MoveServer server = new MoveServer(
            SETTINGS,
            new Peers(0, 2),
            List.of(host.openDevice().createProtectionDomain()),
            new PinAccount(Settings.UNLIMITED, PAGE),
            () -> {});

    private Moved serve(long id, long offset, int length, int payload, Long... givenUp) {
        ByteBuffer ones = ByteBuffer.wrap("\1".repeat(payload).getBytes(StandardCharsets.US_ASCII));
        byte[] message = new Move(id, WINDOW, offset, length, List.of(givenUp), ones).toBytes();
        return Moved.read(
                Wire.reader(server.serve(1, Move.read(Wire.reader(message))).toBytes()));
    }

    @ParameterizedTest
    @CsvSource({
        "-1, 8, 8, outside the window",
        "82019, 2, 2, outside the window",
        "9223372036854775807, 8, 8, outside the window",
        "0, 0, 0, outside the window",
        "0, -5, 0, outside the window",
        "8191, 2, 2, more than a region",
        "0, 8, 9, may not write"
    })
    void aMoveBeyondItsBoundsPinsAndWritesNothing(long offset, int length, int payload, String cause) {
        server.open(WINDOW, memory);
        assertThatThrownBy(() -> serve(1, offset, length, payload)).hasMessageContaining(cause);
        assertThat(sim.usage("target").pinnedBytes()).isZero();
        assertThat(memory.toArray(ValueLayout.JAVA_BYTE)).containsOnly(0);
    }

    @Test
    void aPeerCannotHoldMoreThanItsQuotaOrGiveUpWhatItLacks() {
        server.open(WINDOW, memory);
        serve(1, 0, REGION, 0);
        assertThatThrownBy(() -> serve(1, REGION, 8, 0)).hasMessageContaining("two firehoses alike");
        assertThatThrownBy(() -> serve(2, REGION, 8, 0)).hasMessageContaining("beyond its quota");
        assertThatThrownBy(() -> serve(2, REGION, 8, 0, 7L)).hasMessageContaining("does not hold");
        assertThat(serve(2, WINDOW_BYTES - 1, 1, 1, 1L))
                .isInstanceOfSatisfying(
                        Moved.Granted.class,
                        granted -> assertThat(granted.region().length()).isEqualTo(100));
        server.audit();
    }

    @Test
    void aMoveCannotWriteToAReadOnlyOrFreedWindow() {
        server.open(WINDOW, memory.asReadOnly());
        assertThatThrownBy(() -> serve(1, 0, 8, 8)).hasMessageContaining("may not write");
        server.close(WINDOW);
        assertThat(serve(1, 0, 8, 8)).isInstanceOf(Moved.Refused.class);
    }

    @ParameterizedTest
    @CsvSource({"2, 8192, 8192", "1, 0, 16384", "1, 8192, 4096", "1, 8192, 12288", "1, 8200, 8184", "1, 16384, 4096"})
    void anAnswerMustGrantWhatWasAskedFor(long id, long start, long length) {
        FirehoseTable table = new FirehoseTable(1, SETTINGS, _ -> {});
        table.quota(SETTINGS.regionCharge());
        Firehose asked = table.move(WINDOW, WINDOW_BYTES, 3 * PAGE, 3 * PAGE + 8, ByteBuffer.allocate(0));
        RemoteMemory region = new RemoteMemory(List.of(new RemoteRegion(0, length, 1)), Set.of());
        assertThatThrownBy(() -> table.answered(new Moved.Granted(id, start, region)))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(asked.isPending()).isTrue();
    }
}
