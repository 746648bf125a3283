/** The network: ports, their addresses, and packets in flight between them. */
@NullMarked
package dev.verbatim.sim.fabric;

import org.jspecify.annotations.NullMarked;
