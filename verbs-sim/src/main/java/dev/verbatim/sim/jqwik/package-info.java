/** Arbitraries for jqwik, which the user's tests bring themselves. */
@NullMarked
package dev.verbatim.sim.jqwik;

import org.jspecify.annotations.NullMarked;
