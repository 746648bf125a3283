/**
 * The fuzzer as a test of JUnit 5, which your tests bring themselves. The method runs for each seed, on a fresh
 * simulation. The first failure is shrunk, and reported with a line that replays it.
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
 * <p>You need only {@link dev.verbatim.sim.junit.SimulationTest} and {@link dev.verbatim.sim.Simulation}.
 */
@NullMarked
package dev.verbatim.sim.junit;

import org.jspecify.annotations.NullMarked;
