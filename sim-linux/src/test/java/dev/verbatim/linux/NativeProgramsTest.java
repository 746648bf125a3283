package dev.verbatim.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.linux.process.ProcFiles;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.SimulationException;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.VerbsException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What needs only a shell. scripts/test-programs runs the tests that need libibverbs. */
@EnabledOnOs(OS.LINUX)
class NativeProgramsTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Simulation sim =
            Simulation.builder().profile(DeviceProfile.infiniBand()).build();
    private final NativePrograms programs = NativePrograms.on(sim);

    @AfterEach
    void close() {
        programs.close();
        sim.close();
    }

    private NativeProgram shell(String script) {
        return programs.start("a", "sh", "-c", script);
    }

    private String outputOf(String script) {
        NativeProgram program = shell(script);
        assertThat(program.awaitExit(TIMEOUT)).as(program::output).isZero();
        return program.output();
    }

    @ParameterizedTest
    @CsvSource({"exit 0, 0", "exit 3, 3", "kill -SEGV $$, 139", "kill -QUIT $$, 131"})
    void theStatusIsAsAShellGivesIt(String script, int status) {
        assertThat(shell("ulimit -c 0; " + script).awaitExit(TIMEOUT)).isEqualTo(status);
    }

    @Test
    void aCommandThatCannotStartSaysWhy() {
        NativeProgram missing = programs.start("a", "no-such-program");
        assertThat(missing.awaitExit(TIMEOUT)).isEqualTo(127);
        assertThat(missing.errors()).singleElement().asString().contains("could not be started");
        assertThat(programs.start("a", "/dev/null").awaitExit(TIMEOUT)).isEqualTo(126);
    }

    @Test
    void theBuilderSetsEnvironmentFolderAndStreams(@TempDir Path folder) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", "cat; echo $WORD; ls; echo wrong >&2")
                .directory(folder.toFile())
                .redirectInput(
                        Files.writeString(folder.resolve("in"), "given\n").toFile())
                .redirectOutput(folder.resolve("out").toFile());
        builder.environment().put("WORD", "word");
        NativeProgram program = programs.start("a", builder);
        assertThat(program.awaitExit(TIMEOUT)).isZero();
        programs.close();
        assertThat(folder.resolve("out")).hasContent("given\nword\nin\nout");
        assertThat(program.output()).isEqualTo("wrong\n");
    }

    @Test
    void noDescriptorOfTheJvmIsInherited() {
        assertThat(outputOf("ls /proc/$$/fd").lines()).containsExactly("0", "1", "2");
    }

    @Test
    void devicesShowInSysAndDevEvenWithAnEmptyEnvironment() {
        sim.addHost("a", DeviceProfile.infiniBand(), 2);
        assertThat(outputOf("env -i ls /sys/class/infiniband //dev/./infiniband; test -c /dev/infiniband/uverbs1"
                        + " && test ! -e /dev/infiniband/uverbs2 && cat /sys/class/infiniband/sim1/ports/1/state"))
                .contains("sim0\nsim1", "rdma_cm\nuverbs0\nuverbs1", "4: ACTIVE");
        sim.setPortActive("a", DevicePort.parse("sim1:1"), false);
        assertThat(outputOf("cat /sys/class/infiniband/sim1/ports/1/state")).isEqualTo("1: DOWN\n");
    }

    @Test
    void sysCannotBeWritten() {
        assertThat(outputOf("echo > /sys/class/infiniband/sim0/node_desc || echo refused"))
                .contains("refused");
    }

    @Test
    void closingKillsOrphansThatHaveLeftTheSession() {
        NativeProgram program = shell("(setsid env -i sleep 100 & echo $!); (while :; do :; done & echo $!) & wait");
        assertThat(program.awaitExit(TIMEOUT)).isZero();
        List<Path> orphans =
                program.output().lines().map(pid -> Path.of("/proc", pid)).toList();
        assertThat(orphans).hasSize(2).allMatch(Files::exists);
        assertThat(program.isAlive()).isTrue();
        programs.close();
        assertThat(orphans).noneMatch(Files::exists);
    }

    @Test
    void closingLeavesNoDescriptorOrFile() {
        NativeProgram program = shell("readlink /proc/$$/fd/1; cat /sys/class/infiniband/sim0/fw_ver >/dev/null");
        assertThat(program.awaitExit(TIMEOUT)).isZero();
        Path folder = Path.of(program.output().strip()).getParent();
        assertThat(folder).isNotEmptyDirectory();
        programs.close();
        assertThat(folder).doesNotExist();
        assertThat(Stream.of(new File("/proc/self/fd").list()).map(name -> ProcFiles.link("/proc/self/fd/" + name)))
                .noneMatch(target -> target.contains("seccomp") || target.contains("pidfd"));
    }

    @Test
    void aFailureThatNobodyAskedAboutIsThrownAtClose() {
        NativeProgram program = shell("echo broken; exit 4");
        assertThat(programs.runUntil(() -> !program.isAlive(), TIMEOUT)).isTrue();
        assertThatThrownBy(programs::close).hasMessageContainingAll("sh on a ended with status 4", "broken");
    }

    @Test
    void aTimeOutNamesTheProgram() {
        assertThatThrownBy(() -> shell("sleep 100").awaitExit(Duration.ofMillis(50)))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("sh on a is still running");
    }

    @Test
    void aCrashOfItsHostKillsAProgram() {
        NativeProgram program = shell("sleep 100");
        sim.after(Duration.ofMillis(10), () -> sim.crash("a"));
        assertThat(program.awaitExit(TIMEOUT)).isEqualTo(137);
    }

    @Test
    void javaBodiesRunMeanwhileAndTheirFailureIsThrown() {
        sim.spawn("b", host -> {
            host.sleep(Duration.ofMillis(20));
            throw new IllegalStateException("of the body");
        });
        assertThatThrownBy(() -> shell("sleep 100").awaitExit(TIMEOUT))
                .isInstanceOf(SimulationException.class)
                .hasMessageContaining("of the body");
    }

    @Test
    void aProgramIsIdleWhenItWaitsAndNotWhileItSleeps(@TempDir Path folder) {
        NativeProgram program = shell("cd " + folder + "; mkfifo never; sleep 0.6; echo ready; read line < never");
        assertThat(program.awaitIdle(TIMEOUT)).isTrue();
        assertThat(program.output()).isEqualTo("ready\n");
    }

    @Test
    void anInterruptEndsAWait() {
        NativeProgram program = shell("sleep 100");
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> program.awaitExit(TIMEOUT)).hasMessageContaining("interrupted");
        programs.close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(program.isAlive()).isFalse();
    }
}
