/** What {@code sim-linux} and {@code sim-agent} need of a simulation. No other module may use it. */
@NullMarked
package dev.verbatim.sim.door;

import org.jspecify.annotations.NullMarked;
