/** The simulated device, and the drivers through which a program creates its objects within the profile's limits. */
@NullMarked
package dev.verbatim.sim.hca;

import org.jspecify.annotations.NullMarked;
