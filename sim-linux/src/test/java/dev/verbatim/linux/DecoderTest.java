package dev.verbatim.linux;

import static dev.verbatim.linux.abi.Linux.EBUSY;
import static dev.verbatim.linux.abi.Linux.EFAULT;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOENT;
import static dev.verbatim.linux.abi.Linux.ENOSPC;
import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** For a longer run: {@code -Dtest=DecoderTest -Dtest.jvm.flags='-Drounds=20000 -Dseed=7'}. */
@EnabledOnOs(OS.LINUX)
class DecoderTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int ROUNDS = Integer.getInteger("rounds", 300);

    @ParameterizedTest
    @EnumSource(names = {"NONE", "DESTRUCTIVE"})
    void anyBytesGetAnErrnoAndLeaveNothingBehind(FaultMix mix) {
        // A device that has failed refuses everything, and so tests little.
        Faults faults = mix.faults().without(Fault.DEVICE_ERROR, Fault.SETUP_FAILURE);
        try (Simulation sim = Simulation.builder()
                .seed(SEED)
                .faults(faults)
                .profile(DeviceProfile.infiniBand())
                .build()) {
            String tally;
            try (NativePrograms programs = NativePrograms.on(sim)) {
                programs.onHazard((_, _, _) -> {});
                NativeProgram fuzzer = programs.start(
                        "fuzzer",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        CommandFuzzer.class.getName(),
                        Long.toString(SEED),
                        Integer.toString(ROUNDS));
                assertThat(fuzzer.awaitExit(Duration.ofSeconds(ROUNDS)))
                        .as(fuzzer::output)
                        .isZero();
                tally = fuzzer.output();
            }
            assertThat(tally)
                    .contains(
                            "POST_SEND ok", "POLL_CQ ok", "DESTROY_QP ok", "ACCEPT ok", "DISCONNECT ok", "GET_EVENT ok")
                    .contains("DEALLOC_PD errno " + EBUSY, "DESTROY_QP errno " + ENOENT, "POST_SEND errno " + ENOSPC)
                    .contains("NOISE errno " + EFAULT, "NOISE errno " + EOPNOTSUPP, "MODIFY_QP errno " + EINVAL);
            assertThat(sim.usage("fuzzer").openObjects()).isZero();
        }
    }
}
