/**
 * Who runs when. A scheduler decides which thread fires the timeline's events, and gives the rest of the simulator its
 * ways to wait: idling, selectors and locks.
 */
@NullMarked
package dev.verbatim.sim.schedule;

import org.jspecify.annotations.NullMarked;
