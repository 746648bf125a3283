package dev.verbatim.sim.junit;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.verbs.Hazard;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method for each seed, some seeds more than once, with a fresh {@link Simulation} as its parameter and hazard checks on. The
 * first failure is shrunk, and reported with the line that replays it. A test that passes logs what it did not test.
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
 *   <tr><td>{@code verbatim.deterministic}<td>{@code true} or {@code false}, instead of {@link #requireDeterminism()}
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

    /** Kinds of fault to add to the mix. With {@code faults = NONE}, these are the only ones. */
    Fault[] with() default {};

    /** Kinds of fault to leave out of the mix. */
    Fault[] without() default {};

    /** The virtual time, in {@link #timeUnit()}, that one {@code run} or wait may take; by default, ten minutes. */
    long timeLimit() default Long.MIN_VALUE;

    /** The unit of {@link #timeLimit()}. */
    TimeUnit timeUnit() default TimeUnit.SECONDS;

    /** The events that one seed may take, which ends a run in which messages flow for ever; by default, 100 million. */
    long eventLimit() default Long.MIN_VALUE;

    /** Whether to fail, rather than warn, if a seed that passed takes another course when run again. */
    boolean requireDeterminism() default false;

    /**
     * Whether seeds run on all cores, with the same result. The method is then called from several threads at once, on the
     * one test instance, and does not see the thread-locals that {@code @BeforeEach} has set.
     */
    boolean parallel() default false;

    /** The device profiles that the seeds take in turn, by name or as {@code adapters} or {@code all}; by default the built-in four. */
    String[] profiles() default {};

    /** The hazards that the test commits on purpose. */
    Hazard[] waive() default {};
}
