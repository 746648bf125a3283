/** Turns a trace into something to look at. */
@NullMarked
package dev.verbatim.sim.render;

import org.jspecify.annotations.NullMarked;
