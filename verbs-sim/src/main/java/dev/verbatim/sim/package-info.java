/**
 * A deterministic simulation of hosts, HCAs and a fabric. Programs run as bodies on its hosts, one thread at a time
 * and in virtual time, and the seed decides all that happens.
 *
 * {@snippet :
 * try (Simulation sim = Simulation.create(42)) {
 *     sim.spawnDaemon("server", host -> myServer(host));
 *     Task<String> reply = sim.spawn("client", host -> myClient(host));
 *     sim.run();
 *     assertEquals("pong", reply.get());
 * }
 * }
 *
 * <p>Start at {@link dev.verbatim.sim.Simulation}. A {@link dev.verbatim.sim.Fuzzer} runs one under many seeds,
 * shrinks what fails, and replays it; with JUnit, {@link dev.verbatim.sim.junit.SimulationTest} does that.
 *
 * <p>In later releases, here and in the subpackages, enums may gain constants, so give a switch a default. Records
 * may gain components and keep their constructors, so use their accessors rather than record patterns.
 */
@NullMarked
package dev.verbatim.sim;

import org.jspecify.annotations.NullMarked;
