/** The record of a run: its digest, its last events, its hazards and the rare paths that it reached. */
@NullMarked
package dev.verbatim.sim.trace;

import org.jspecify.annotations.NullMarked;
