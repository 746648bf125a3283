/** What {@code sim-linux} needs of a simulation, to serve processes outside the JVM. No other module may use it. */
@NullMarked
package dev.verbatim.sim.door;

import org.jspecify.annotations.NullMarked;
