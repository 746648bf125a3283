package dev.verbatim.plain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.verbs.Task;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class IdiomsTest {
    private static final int SEEDS = Integer.getInteger("idiom.seeds", 20);

    /** Returns each seed's digest and result. */
    private static List<String> courses(Idiom idiom, int seeds) {
        AtomicReference<Object> result = new AtomicReference<>();
        Fuzzer fuzzer = Fuzzer.of(idiom.name(), sim -> {
                    Task<Object> task = sim.spawn("a", _ -> idiom.program.call().toString());
                    sim.run();
                    result.set(task.get());
                    assertEquals(idiom.minutes, Duration.ofNanos(sim.nanoTime()).toMinutes(), "virtual minutes");
                })
                .timeLimit(Duration.ofHours(1));
        return LongStream.rangeClosed(1, seeds)
                .mapToObj(seed -> {
                    Outcome outcome = fuzzer.run(fuzzer.scenario(seed));
                    assertFalse(outcome.failed(), () -> "seed " + seed + ": " + outcome.summary());
                    return "%s %016x %s".formatted(idiom, outcome.digest(), result.get());
                })
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void runsInVirtualTimeAsTheSeedDecides(Idiom idiom) {
        List<String> courses = courses(idiom, SEEDS);
        assertIterableEquals(courses, courses(idiom, SEEDS));
        assertTrue(
                courses.stream()
                                .map(course -> course.split(" ", 3)[2])
                                .distinct()
                                .count()
                        > 1,
                courses::toString);
    }

    @Test
    void anotherJvmTakesTheSameCourses(@TempDir Path folder) throws Exception {
        String jacoco = "-javaagent:" + System.getProperty("jacoco.jar") + "=includes=dev.verbatim.plain.*,destfile="
                + folder.resolve("exec");
        List<String> here = allCourses();
        assertIterableEquals(
                here,
                Jvm.run(Jvm.AGENT, jacoco, "-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders", IdiomsTest.class.getName())
                        .lines());
        assertIterableEquals(
                here,
                Jvm.run(
                                jacoco,
                                Jvm.AGENT,
                                "-XX:+UseZGC",
                                "-XX:ActiveProcessorCount=7",
                                "-XX:TieredStopAtLevel=1",
                                IdiomsTest.class.getName())
                        .lines());
        assertTrue(folder.resolve("exec").toFile().length() > 0);
    }

    private static List<String> allCourses() {
        return Stream.of(Idiom.values())
                .flatMap(idiom -> courses(idiom, 4).stream())
                .toList();
    }

    static void main() {
        allCourses().forEach(System.out::println);
    }
}
