package dev.verbatim.cli.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code verbatim run} does for its commands as a shell or {@code timeout} would. */
@Tag("programs")
class ProcessesTest {
    private static final String LINGERS = "sh -c 'ibv_devinfo >/dev/null; setsid sleep 100 & echo $$ $! > pids; wait'";
    private static final String PRIVATE_TMP = "rm -rf pids tmp; mkdir tmp; export JAVA_OPTS=-Djava.io.tmpdir=tmp; ";

    @Test
    void inputOutputArgumentsAndLocalePassThrough() {
        Shell echo = Shell.expect(
                0,
                "echo in | LC_ALL=C verbatim run -- sh -c 'cat; echo $LC_ALL \"$@\"; echo err >&2' sh $'\\xc3\\xa9' -- @x");
        assertThat(echo.out()).isEqualTo("in\nC é -- @x\n");
        assertThat(echo.err()).isEqualTo("err\n");
    }

    @Test
    void theStatusIsThatOfTheFirstCommandToFail() {
        Shell.expect(4, "verbatim run --wait-for nothing -- sh -c 'sleep 1; exit 3' ::: sh -c 'exit 4'");
        assertThat(Shell.expect(127, "verbatim run no-such-program").err()).contains("could not be started");
    }

    @Test
    void aLaterCommandWaitsForThePortThatIsNamed() {
        Shell.expect(
                0,
                "verbatim run --wait-for 18515 -- bash -c 'read -t 1 <> <(:); exec ibv_rc_pingpong -n 1'"
                        + " ::: ibv_rc_pingpong -n 1 127.0.0.1");
    }

    @Test
    void aTimeOutLeavesNothing() throws IOException {
        assertThat(Shell.expect(124, PRIVATE_TMP + "verbatim run --timeout 2s -- " + LINGERS)
                        .err())
                .contains("sh on host0");
        assertNothingIsLeft();
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    void aSignalLeavesNothing(String signal, int status) throws IOException {
        Shell.expect(
                status,
                PRIVATE_TMP + "set -m; verbatim run -- " + LINGERS + " & until [ -s pids ]; do sleep 0.1; done;"
                        + " [ -n \"$(ls tmp)\" ] || exit; kill -" + signal + " $!; wait $!");
        assertNothingIsLeft();
    }

    private static void assertNothingIsLeft() throws IOException {
        assertThat(Files.readString(Path.of("pids")).strip().split(" ", -1))
                .hasSize(2)
                .noneMatch(pid -> Files.exists(Path.of("/proc", pid)));
        assertThat(Path.of("tmp")).isEmptyDirectory();
    }

    @Test
    void whereAListenerIsThereAlreadyItSaysSo() {
        assertThat(Shell.expect(125, "verbatim run -- verbatim run -- true").err())
                .contains("already listens");
    }

    @Test
    void whereMemoryIsOutOfReachItSaysSo() {
        assertThat(Shell.expect(125, "cp -f /bin/true hidden; chmod 111 hidden; verbatim run ./hidden")
                        .err())
                .contains("cannot be reached");
    }

    @Test
    void aPassThatTestedNothingSaysSo() {
        assertThat(Shell.expect(0, "verbatim run --faults hostile true").err()).contains("nothing was tested");
        assertThat(Shell.expect(0, "verbatim run -- sh -c 'sleep 100 &'").err()).contains("were killed: [sleep]");
    }
}
