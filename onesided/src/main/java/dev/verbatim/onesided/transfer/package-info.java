/**
 * Puts, gets and atomics, from the call to the completion.
 *
 * <p>An operation is cut into pieces. The pieces for one peer are posted strictly in program order, each on the rail that
 * its offset selects. So whatever overlaps shares a rail, and atomics on one word meet in one HCA, whoever sends them.
 */
@NullMarked
package dev.verbatim.onesided.transfer;

import org.jspecify.annotations.NullMarked;
