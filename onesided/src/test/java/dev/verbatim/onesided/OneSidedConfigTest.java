package dev.verbatim.onesided;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.PathSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OneSidedConfigTest {
    private static final Map<String, String> VALUES = Map.of(
            "devices", "mlx5_0, mlx5_1:2",
            "rails", "4",
            "timeout", "1m30s",
            "pin.limit", " 1 GiB ",
            "pin.firehose", "8m",
            "pin.local", "0",
            "pin.bounce", "64k",
            "region.size", "8 KiB",
            "pending", "1,000",
            "shared.directory", "/run/heaps");

    @AfterEach
    void clearProperties() {
        System.getProperties().keySet().removeIf(name -> name.toString().matches("verbatim\\.(onesided|path)\\..*"));
    }

    @Test
    void everySettingIsReadFromTheProperties() {
        VALUES.forEach((name, value) -> System.setProperty("verbatim.onesided." + name, value));
        System.setProperty("verbatim.path.traffic.class", "0x68");

        OneSidedConfig expected = OneSidedConfig.defaults()
                .devices(List.of(DevicePort.parse("mlx5_0"), DevicePort.parse("mlx5_1:2")))
                .rails(4)
                .timeout(Duration.ofSeconds(90))
                .pinLimitBytes(1 << 30)
                .firehoseBytes(8 << 20)
                .localPinBytes(0)
                .bounceBytes(64 << 10)
                .regionBytes(8 << 10)
                .maxPending(1000)
                .sharedDirectory(Path.of("/run/heaps"))
                .path(PathSettings.defaults().trafficClass(104));
        assertThat(OneSidedConfig.fromEnvironment().resolve()).isEqualTo(expected.resolve());
        assertThat(OneSidedConfig.settingNames())
                .filteredOn(name -> name.startsWith("verbatim.onesided."))
                .hasSameSizeAs(VALUES.keySet());
    }

    @Test
    void aMistakeNamesTheSetting() {
        assertThatThrownBy(() -> OneSidedConfig.defaults().with("VERBATIM_ONESIDED_REGION_SIZE", "5 TiB"))
                .hasMessageContaining("bad value for verbatim.onesided.region.size")
                .hasMessageEndingWith("not " + (5L << 40));
        assertThatThrownBy(() -> OneSidedConfig.defaults().with("rails", "9"))
                .hasMessage("bad value for verbatim.onesided.rails, '9': it must be from 0 to 8, not 9");
        assertThatThrownBy(() -> OneSidedConfig.defaults().with("shared.directory", " "))
                .hasMessageContaining("bad value for verbatim.onesided.shared.directory");

        System.setProperty("verbatim.onesided.pin.limt", "1g");

        assertThatThrownBy(OneSidedConfig::fromEnvironment)
                .hasMessageContaining("did you mean verbatim.onesided.pin.limit?");
    }
}
