package dev.verbatim.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.verbatim.examples.echo.Echo;
import dev.verbatim.examples.grpc.Greeter;
import dev.verbatim.examples.hello.Hello;
import dev.verbatim.examples.kv.KeyValue;
import dev.verbatim.examples.log.Failover;
import dev.verbatim.examples.pingpong.PingPong;
import dev.verbatim.examples.ranks.Tickets;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each example runs to its end, on whichever provider there is. */
@Tag("neutral")
@Timeout(180)
final class MainsTest {
    static Stream<Arguments> examples() {
        String provider = System.getProperty("verbatim.provider");
        return Stream.of(
                example("hello", new Hello()::main, "hello from " + provider),
                example("pingpong", PingPong::main, "counted to 100"),
                example("echo", Echo::main, "5 bytes came back", "10000 bytes came back", "1000000 bytes came back"),
                example("kv", KeyValue::main, "7 is seven", "8 is absent"),
                example("ranks", Tickets::main, "100", "101", "102"),
                example("log", Failover::main, "the second leader's log is [11, 22]"),
                example("grpc", Greeter::main, "hello, gRPC from " + provider));
    }

    private static Arguments example(String name, Executable main, String... lines) {
        return argumentSet(name, main, lines);
    }

    @ParameterizedTest
    @MethodSource("examples")
    void itPrintsItsResult(Executable main, String[] lines) throws Throwable {
        assertThat(Output.of(main)).containsExactly(lines);
    }
}
