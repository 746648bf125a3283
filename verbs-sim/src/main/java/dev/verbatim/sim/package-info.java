/**
 * A deterministic simulation of hosts, HCAs and a fabric. Start at {@link dev.verbatim.sim.Simulation}. A {@link
 * dev.verbatim.sim.Fuzzer} runs one under many seeds, shrinks what fails, and replays it.
 *
 * <p>In later releases, here and in the subpackages, enums may gain constants, so give a switch a default. Records
 * may gain components and keep their constructors, so use their accessors rather than record patterns.
 */
@NullMarked
package dev.verbatim.sim;

import org.jspecify.annotations.NullMarked;
