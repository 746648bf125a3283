/** Virtual time: the clock and the events that move it. It orders things, and says nothing about hardware speed. */
@NullMarked
package dev.verbatim.sim.time;

import org.jspecify.annotations.NullMarked;
