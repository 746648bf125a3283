package dev.verbatim.sim.junit;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.verbs.Hazard;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method once for each seed, with a fresh {@link Simulation} as its parameter and hazard checks on. The
 * first failure is shrunk, and reported with the line that replays it.
 *
 * {@snippet :
 * @SimulationTest(seeds = 1000, faults = HOSTILE)
 * void survivesLoss(Simulation sim) {
 *     sim.spawnDaemon("server", host -> myServer(host));
 *     Task<String> reply = sim.spawn("client", host -> myClient(host));
 *     sim.run();
 *     assertEquals("pong", reply.get());
 * }
 * }
 *
 * <p>To JUnit all seeds are one test, with one instance and one {@code @BeforeEach}, so keep a run's state inside the
 * method. These system properties, JUnit configuration parameters or environment variables apply:
 *
 * <table>
 *   <caption>Settings</caption>
 *   <tr><td>{@code verbatim.replay}<td>a token: the test that printed it runs only that scenario
 *   <tr><td>{@code verbatim.seeds}<td>the number of seeds, instead of {@link #seeds()}
 *   <tr><td>{@code verbatim.traces}<td>a folder for the trace of each failure
 * </table>
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(SimulationExtension.class)
@SuppressWarnings("exports") // JUnit is optional: only a module that uses this annotation needs it.
public @interface SimulationTest {
    /** How many seeds to run, at least 1. */
    int seeds() default 100;

    /** The first seed. */
    long firstSeed() default 1;

    /** The faults. */
    FaultMix faults() default FaultMix.HOSTILE;

    /** The built-in device profiles that the seeds take in turn; all by default. */
    String[] profiles() default {};

    /** The hazards that the test commits on purpose. */
    Hazard[] waive() default {};
}
