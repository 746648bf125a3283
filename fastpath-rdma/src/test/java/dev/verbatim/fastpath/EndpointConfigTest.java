package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.text.SettingSources;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.Verbs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointConfigTest {
    private static final EndpointConfig DEFAULTS = EndpointConfig.defaults();

    @ParameterizedTest
    @ValueSource(strings = {"8192", "8k", " 8 KiB ", "8KB", "8_192", "0.0078125 MiB"})
    void sizesTakeOrdinarySpellings(String text) {
        assertThat(DEFAULTS.with("verbatim.fastpath.ring.slot.size", text))
                .isEqualTo(DEFAULTS.with(Setting.RING_SLOT_BYTES, 8192))
                .isNotEqualTo(DEFAULTS);
    }

    @Test
    void everyKindOfValueCanBeGivenByName() {
        EndpointConfig config = DEFAULTS.with(Map.of(
                "VERBATIM_FASTPATH_DEVICES", "mlx5_0:1, mlx5_1",
                "verbatim.fastpath.timeout", "1.5 s",
                "verbatim.fastpath.receive.shared", "Off",
                "verbatim.fastpath.rendezvous.mode", "put",
                "verbatim.path.mtu", "1k",
                "verbatim.path.traffic-class", "106"));

        assertThat(config.rails()).isEqualTo(2);
        assertThat(config.get(Setting.TIMEOUT)).isEqualTo(Duration.ofMillis(1500));
        assertThat(config.get(Setting.SHARED_RECEIVES)).isFalse();
        assertThat(config.get(Setting.RENDEZVOUS)).isEqualTo(RendezvousMode.PUT);
        assertThat(config.path())
                .isEqualTo(PathSettings.defaults().maxMtu(Mtu.BYTES_1024).trafficClass(106));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fastpath.ring.slot.size | 100      | a multiple of 8
            fastpath.ring.slot.size | 8 GiB    | from 64 to 1048576
            fastpath.ring.slots     | many     | not a whole number
            fastpath.receive.window | 0        | from 1 to 4096
            fastpath.timeout        | 5        | not a time
            fastpath.ring.arrival   | sometime | [AUTO, FLAGS, IMMEDIATE]
            fastpath.message.max    | 1e99     | too large
            fastpath.pool.max       | 2        | at least 3
            fastpath.pin.limit      | 512 KiB  | first 983040 bytes
            path.hop.limit          | 0        | hop limit
            fastpath.ring.slot      | 4        | did you mean verbatim.fastpath.ring.slots?
            """)
    void aBadSettingIsRefusedByName(String name, String value, String reason) {
        assertThatThrownBy(() -> DEFAULTS.with("verbatim." + name, value))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("verbatim." + name)
                .hasMessageContaining(reason);
    }

    @Test
    void settingsThatCouldStallTogetherAreRefused() {
        assertThatThrownBy(() -> DEFAULTS.with(Setting.RAILS, 3).with(Setting.DEVICES, Rig.TWO_DEVICES))
                .hasMessageContaining("a multiple of the 2 devices");
        assertThatThrownBy(() -> DEFAULTS.with(Setting.POOL_MAX, 37).with(Setting.SHARED_RECEIVES, false))
                .hasMessageContaining("at least 38");
        assertThatThrownBy(() -> DEFAULTS.path(PathSettings.defaults().rnrRetryCount(3)))
                .hasMessageContaining("RNR retry count of 7");
    }

    @Test
    void aPropertyBeatsTheEnvironmentAndUnknownNamesGetTheNearest() {
        SettingSources sources = new SettingSources(EndpointConfig.settingNames(), Verbs.settingNames());
        Properties properties = new Properties();
        properties.putAll(Map.of("verbatim.fastpath.rails", "4", "verbatim.provider", "sim", "user.name", "x"));
        List<String> warnings = new ArrayList<>();

        Map<String, String> found = sources.read(
                Map.of("VERBATIM_FASTPATH_RAILS", "2", "VERBATIM_FASTPATH_SPIN", "0", "VERBATIM_PROVDER", "sim"),
                properties,
                warnings::add);

        assertThat(found).isEqualTo(Map.of("verbatim.fastpath.rails", "4", "verbatim.fastpath.spin", "0"));
        assertThat(warnings).containsExactly("unknown setting VERBATIM_PROVDER; did you mean VERBATIM_PROVIDER?");
        assertThatThrownBy(() -> sources.read(Map.of("VERBATIM_FASTPATH_RAIL", "2"), properties, warnings::add))
                .hasMessageContaining("did you mean VERBATIM_FASTPATH_RAILS?");
    }

    @Test
    void theSettingsPageHasEverySettingWithItsDefault() throws IOException {
        Map<String, String> documented = new TreeMap<>();
        Pattern.compile("(?m)^\\| `(verbatim\\.(?:fastpath|path)\\.[a-z.]+)` \\|[^|]*\\| (?:`([^`]*)`)?")
                .matcher(Files.readString(Path.of("../docs/settings.md")))
                .results()
                .forEach(row -> documented.put(row.group(1), row.group(2)));

        assertThat(documented.keySet()).containsExactlyInAnyOrderElementsOf(EndpointConfig.settingNames());
        documented.values().removeIf(Objects::isNull);
        assertThat(DEFAULTS.with(documented)).isEqualTo(DEFAULTS);
    }

    @Test
    void theMessagingPageHasEveryCounter() throws IOException {
        assertThat(Files.readString(Path.of("../docs/messaging.md")))
                .contains(Arrays.stream(Counter.values())
                        .map(counter -> "`" + counter.label() + "`")
                        .toList());
    }
}
