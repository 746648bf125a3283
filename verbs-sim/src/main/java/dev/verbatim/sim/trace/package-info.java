/** The record of a run. */
@NullMarked
package dev.verbatim.sim.trace;

import org.jspecify.annotations.NullMarked;
