package dev.verbatim.cli.programs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that nobody here wrote, as Debian packages them. */
@Tag("programs")
class StockProgramsTest {
    @Test
    void theseTestsHaveNoPrivilege() {
        assertThat(Shell.expect(0, "id -u; grep CapEff /proc/self/status").out())
                .matches("[1-9]\\d*\nCapEff:\\s+0+\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -- ibv_devinfo                                                                | PORT_ACTIVE
            --devices 2 --profile roce-gid-gaps -- ibv_devinfo -v -d sim1                 | 198.18.0.2, RoCE v2
            -- ibv_rc_pingpong -c ::: ibv_rc_pingpong -c 127.0.0.1                        | 1000 iters
            -- ibv_rc_pingpong -e -n 100 ::: ibv_rc_pingpong -e -n 100 127.0.0.1          | 100 iters
            --profile strict -- ibv_rc_pingpong -c -g 1 ::: ibv_rc_pingpong -c -g 1 127.0.0.1 | 1000 iters
            -- ibv_uc_pingpong ::: ibv_uc_pingpong 127.0.0.1                              | 1000 iters
            -- ibv_ud_pingpong ::: ibv_ud_pingpong 127.0.0.1                              | 1000 iters
            -- ibv_srq_pingpong ::: ibv_srq_pingpong 127.0.0.1                            | 1000 iters
            -- rping -s -V -C 20 ::: rping -c -V -v -C 20 -a 127.0.0.1                    | rdma-ping-19
            --profile roce-routed -- rping -s -V -C 5 ::: rping -c -V -v -C 5 -a 127.0.0.1 | rdma-ping-4
            -- ucmatose -m ::: ucmatose -m -s 127.0.0.1                                   | test complete
            -- udaddy ::: udaddy -s 127.0.0.1                                             | data transfers complete
            -- rstream -C 50 -S 4096 -T v ::: rstream -C 50 -S 4096 -T v -s 127.0.0.1     | custom
            -- ib_send_bw ::: ib_send_bw 127.0.0.1                                        | 65536      1000
            -- ib_write_lat -n 200 ::: ib_write_lat -n 200 127.0.0.1                      | 2       200
            -- ib_read_bw -R -n 100 ::: ib_read_bw -R -n 100 127.0.0.1                    | 65536      100
            -- ib_atomic_lat -n 100 ::: ib_atomic_lat -n 100 127.0.0.1                    | 8       100
            -- fi_pingpong -p verbs -e msg -c ::: fi_pingpong -p verbs -e msg -c 127.0.0.1 | 1m      10      =10
            """)
    void aStockToolFinishes(String arguments, String expected) {
        Shell tool = Shell.expect(0, "verbatim run " + arguments);
        assertThat(tool.out()).contains(expected).doesNotContain("invalid data");
    }

    @Test
    void ucxPerftestFinishesOverVerbs() {
        Shell test = Shell.expect(
                0,
                "UCX_TLS=rc_verbs,ud_verbs verbatim run --report ucx.json -- ucx_perftest :::"
                        + " ucx_perftest -t tag_lat -n 1000 -w 100 127.0.0.1 && cat ucx.json");
        assertThat(test.out()).contains("Final:");
        assertThat(test.number("\"calls\":(\\d+)")).isGreaterThan(2000);
    }

    @ParameterizedTest
    @CsvSource({"none, 1", "hostile, 3"})
    void threeRanksOfMpichSumRightOverTheDevice(String faults, int seeds) {
        Shell job = Shell.expect(
                0,
                "UCX_TLS=rc_verbs,ud_verbs,self MPIR_CVAR_NOLOCAL=1 verbatim run --faults " + faults + " --seeds "
                        + seeds
                        + " --pcap mpi.pcap -- mpiexec.hydra -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1"
                        + " -iface lo -n 3 allreduce && echo captured $(stat -c %s mpi.pcap)");
        assertThat(job.out().lines().filter(line -> line.matches("rank [012] of 3: 37449 sums, 0 wrong")))
                .hasSize(3 * seeds);
        // The longest vector alone has 256 KiB, and two ranks must each be given the sums.
        assertThat(job.number("captured (\\d+)")).isGreaterThan(2 * 256 * 1024);
        if (seeds > 1) {
            assertThat(job.number("passed, with (\\d+) faults")).isPositive();
        }
    }

    @Test
    void theNativeProviderPassesTheConformanceSuite() {
        Shell suite = Shell.expect(0, "verbatim run -- verbatim conformance --provider native");
        assertThat(suite.number("(\\d+) passed")).isGreaterThanOrEqualTo(610);
        assertThat(suite.number("(\\d+) failed")).isZero();
    }

    @Test
    void rdmaCoresOwnTestsHaveNoFailure() {
        Shell tests = Shell.expect(0, "verbatim run -- /usr/bin/python3 tests/run_tests.py -v");
        assertThat(tests.number("Ran (\\d+) tests") - tests.number("OK \\(skipped=(\\d+)\\)"))
                .isGreaterThanOrEqualTo(53);
    }

    @Test
    void aResizeSeesTheCompletionsOfPostsThatWereNeverPolled() {
        // In lockstep the device never acts just because time has passed.
        Shell.expect(0, "verbatim run --lockstep -- /usr/bin/python3 tests/run_tests.py -k test_resize_cq");
    }
}
