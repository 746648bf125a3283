package dev.verbatim.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProviderSelectionTest {
    private final FakeProvider sim = new FakeProvider("sim", 500, true);
    private final FakeProvider low = new FakeProvider("low", 1, false);
    private final FakeProvider high = new FakeProvider("high", 2, false);

    private static Provider choose(HostOptions options, Provider... installed) {
        return new ProviderSelection(List.of(installed), options).choose();
    }

    @Test
    void theUsableProviderOfHighestPriorityWins() {
        assertThat(choose(HostOptions.defaults(), sim, low, high)).isSameAs(high);
        assertThat(choose(HostOptions.defaults().priority("LOW", 3), sim, low, high))
                .isSameAs(low);
        high.failingCall = high.calls + 1;
        assertThat(choose(HostOptions.defaults(), sim, low, high)).isSameAs(low);
    }

    @Test
    void aSimulatorCountsOnlyWhenNamedOrAlone() {
        assertThat(choose(HostOptions.defaults(), sim)).isSameAs(sim);
        assertThat(choose(HostOptions.defaults().provider(" Sim "), sim, high)).isSameAs(sim);
        high.failingCall = 1;
        assertThatThrownBy(() -> choose(HostOptions.defaults(), sim, high))
                .hasMessageContainingAll("high is not usable: injected", "-Dverbatim.provider=sim");
    }

    @Test
    void aNamedProviderNeverFallsBack() {
        low.failingCall = 1;
        assertThatThrownBy(() -> choose(HostOptions.defaults().provider("low"), low, high))
                .hasMessageContaining("injected");
        assertThatThrownBy(() -> choose(HostOptions.defaults().provider("nope"), low, high))
                .hasMessageContainingAll("'nope'", "[high, low]");
        assertThatThrownBy(Verbs::open).hasMessageContaining("no provider is installed");
    }

    @ParameterizedTest
    @CsvSource({
        "fake0, USABLE, fake0:2",
        "fake0:2, USABLE, fake0:2",
        "fake0:1, NOT_FOUND, fake0:1 is DOWN",
        "fake0:3, NOT_FOUND, no port 3",
        "mlx5_0, NOT_FOUND, there are [fake0]"
    })
    void theProbeHonoursTheDeviceAndPort(String device, ProbeResult.Status status, String reason) {
        ProbeResult result = Probe.run(low, HostOptions.defaults().device(DevicePort.parse(device)));
        assertThat(result.status()).isEqualTo(status);
        assertThat(result.reason()).contains(reason);
        assertThat(result.devices()).hasSize(1);
        assertThat(low.open).isEmpty();
    }

    @Test
    void aProbeThatFailsAtAnyCallLeaksNothing() {
        Probe.run(high, HostOptions.defaults());
        assertThat(high.calls).isGreaterThan(5);
        for (int call = 1; call <= high.calls; call++) {
            FakeProvider failing = new FakeProvider("failing", 1, false);
            failing.failingCall = call;
            assertThat(Probe.run(failing, HostOptions.defaults()).status())
                    .isEqualTo(ProbeResult.Status.OUT_OF_RESOURCES);
            assertThat(failing.open).isEmpty();
        }
    }

    @Test
    void aMalformedSettingIsNamedAndLeaksNothing() {
        assertThatThrownBy(() -> choose(HostOptions.defaults().setting("verbatim.device", "x:y"), low))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("verbatim.device", "x:y");
        assertThat(low.open).isEmpty();
    }
}
