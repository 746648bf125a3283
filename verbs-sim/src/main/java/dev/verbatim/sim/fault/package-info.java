/**
 * What can go wrong in a simulation. A run counts its opportunities for each kind of {@link
 * dev.verbatim.sim.fault.Fault}, and a strike at one of them is an {@link dev.verbatim.sim.fault.Injection}. The seed
 * picks the strikes, or you script them.
 *
 * {@snippet :
 * Faults faults = Faults.hostile().with(Fault.HOST_PAUSE).and(Fault.SETUP_FAILURE, 3);
 * }
 *
 * <p>Start at {@link dev.verbatim.sim.fault.Faults}. A {@link dev.verbatim.sim.fault.FaultMix} names the usual sets.
 */
@NullMarked
package dev.verbatim.sim.fault;

import org.jspecify.annotations.NullMarked;
