/** Descriptions of simulated devices: their limits, link layer, placement order and pinnable memory. */
@NullMarked
package dev.verbatim.sim.profile;

import org.jspecify.annotations.NullMarked;
