package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SeparateJvmTest {
    @TempDir
    Path folder;

    private Run run(String jvmFlags, Map<String, String> environment, String commandLine) throws Exception {
        return Child.start(folder, environment, Child.command(jvmFlags, commandLine))
                .finish();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-XX:ActiveProcessorCount=1 -XX:+UseSerialGC",
                "-XX:ActiveProcessorCount=2 -XX:+UseG1GC -Duser.language=ar -Duser.country=EG",
                "-XX:ActiveProcessorCount=2 -XX:+UseZGC -Duser.language=tr -Duser.country=TR"
            })
    void oneSeedGivesOneResultInAnyJvm(String jvmFlags) throws Exception {
        String command = "pingpong --seed 7 --count 100 --size 1KIB --json";
        assertThat(run(jvmFlags, Map.of(), command).succeeded().out())
                .isEqualTo(Run.of(command).out());
    }

    @Test
    void theEnvironmentsSettingsAreChecked() throws Exception {
        run("", Map.of("VERBATIM_FASTPATH_RING_SLOTS", "many"), "pingpong").failed(2, "ring.slots", "many");
    }

    @Test
    void aSimulationUnderALauncherIsRefused() throws Exception {
        run("", Map.of("PMI_FD", "9"), "alltoall").failed(2, "--provider native");
    }
}
