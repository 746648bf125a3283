package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.verbatim.model.conformance.Conformance;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeviceCommandsTest {
    @Test
    void devicesListsEveryProviderEvenIfOneIsUnusable() {
        assertThat(Run.of("devices").succeeded().out())
                .containsPattern("native: (usable;|not usable:) .+")
                .contains("sim: usable", "sim0", "sim1", "port 1  active, ethernet, MTU 1024");
    }

    @Test
    void devicesShowsTheChosenProviderDeviceAndProfile() {
        JsonObject result = Run.json("devices --provider SIM --profile InfiniBand --device sim1");
        assertThat(result.getAsJsonArray("providers")).hasSize(1);
        JsonObject provider = result.getAsJsonArray("providers").get(0).getAsJsonObject();
        assertThat(provider.get("usable")).hasToString("true");
        assertThat(provider.getAsJsonArray("devices")).hasSize(1);
        assertThat(provider.get("devices").toString())
                .contains("\"name\":\"sim1\"", "\"linkLayer\":\"infiniband\"", "\"mtu\":4096", "\"queuePairs\":");
    }

    @Test
    void everyConformanceCasePassesOnTheSimulator() {
        JsonObject result = Run.json("conformance --profile roce-gid-gaps");
        // One case needs global atomics.
        assertThat(result.get("unsupported").getAsInt()).isOne();
        assertThat(result.get("passed").getAsInt())
                .isEqualTo(Conformance.cases().size() - 1);
        assertThat(result.getAsJsonArray("cases")).hasSameSizeAs(Conformance.cases());
        assertThat(Stream.of("deviations", "failed").map(key -> result.get(key).toString()))
                .containsOnly("0");
    }

    @Test
    void conformanceShowsEachChosenCase() {
        String name = Conformance.cases().getFirst().name();
        assertThat(Run.of("conformance --device sim1 --filter " + name)
                        .succeeded()
                        .out())
                .containsPattern("passed +" + Pattern.quote(name))
                .contains("sim1:1", Conformance.casesMatching(name).size() + " passed, 0 known deviations");
    }
}
