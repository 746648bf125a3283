/** {@link dev.verbatim.sim.junit.SimulationTest} for JUnit 5, which the user's tests bring themselves. */
@NullMarked
package dev.verbatim.sim.junit;

import org.jspecify.annotations.NullMarked;
