/**
 * Who runs when. A scheduler decides which thread fires the timeline's events, and gives the rest of the simulator its
 * ways to wait: idling, selectors and locks. Whole simulations run side by side through {@code ParallelSeeds}.
 */
@NullMarked
package dev.verbatim.sim.schedule;

import org.jspecify.annotations.NullMarked;
