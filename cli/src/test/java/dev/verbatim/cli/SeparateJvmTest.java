package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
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

    @Test
    void aFlagWinsOverTheEnvironmentsDevice() throws Exception {
        Run run = run("", Map.of("VERBATIM_DEVICE", "sim0"), "pingpong --count 1 --set devices=sim1 --json");
        assertThat(run.succeeded().json().get("devices")).hasToString("[\"sim1:1\"]");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskIsNamed() throws Exception {
        inShell("exec \"$@\" >/dev/full", "pingpong --count 3 --json").failed(1, "No space left");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aLimitOnDataRefusesARunThatExceedsIt() throws Exception {
        inShell("ulimit -d 1000000; exec \"$@\"", "pingpong --size 1G").failed(2, "--size", "would fit");
    }

    private Run inShell(String script, String commandLine) throws Exception {
        List<String> words = new ArrayList<>(List.of("sh", "-c", script, "sh"));
        words.addAll(Child.command("-Xmx128m -XX:+UseSerialGC", commandLine));
        return Child.start(folder, Map.of("LC_ALL", "C"), words).finish();
    }
}
