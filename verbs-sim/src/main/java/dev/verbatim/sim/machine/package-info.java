/** Whole simulated machines, the cluster that holds them, and the provider behind {@code Verbs.open()}. */
@NullMarked
package dev.verbatim.sim.machine;

import org.jspecify.annotations.NullMarked;
