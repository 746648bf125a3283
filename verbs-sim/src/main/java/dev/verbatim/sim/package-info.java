/** A deterministic simulation of hosts, HCAs and a fabric. Start at {@link dev.verbatim.sim.Simulation}. */
@NullMarked
package dev.verbatim.sim;

import org.jspecify.annotations.NullMarked;
