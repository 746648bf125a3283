/** The RC, UC and UD protocols: requesters that turn work into packets, and responders that carry packets out. */
@NullMarked
package dev.verbatim.sim.transport;

import org.jspecify.annotations.NullMarked;
