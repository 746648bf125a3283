/** Runs a simulation under many seeds, shrinks what fails, and replays it. Start at {@link dev.verbatim.sim.fuzz.Fuzzer}. */
@NullMarked
package dev.verbatim.sim.fuzz;

import org.jspecify.annotations.NullMarked;
