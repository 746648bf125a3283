/**
 * A deterministic simulation of hosts, HCAs and a fabric. Start at {@link dev.verbatim.sim.Simulation}. A {@link
 * dev.verbatim.sim.Fuzzer} runs one under many seeds, shrinks what fails, and replays it.
 */
@NullMarked
package dev.verbatim.sim;

import org.jspecify.annotations.NullMarked;
