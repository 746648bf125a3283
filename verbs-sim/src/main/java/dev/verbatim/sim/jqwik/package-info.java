/**
 * Simulations as values of jqwik, which your tests bring themselves. It then draws and shrinks the seed, the device
 * and the faults together with a property's own inputs.
 *
 * {@snippet :
 * @Provide
 * Arbitrary<Simulation.Builder> simulations() {
 *     return SimulationArbitraries.simulations(FaultMix.HOSTILE);
 * }
 * }
 *
 * <p>All are in {@link dev.verbatim.sim.jqwik.SimulationArbitraries}.
 */
@NullMarked
package dev.verbatim.sim.jqwik;

import org.jspecify.annotations.NullMarked;
