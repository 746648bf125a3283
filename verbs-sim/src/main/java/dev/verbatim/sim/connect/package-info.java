/** The connection manager, in virtual time and with no sockets. */
@NullMarked
package dev.verbatim.sim.connect;

import org.jspecify.annotations.NullMarked;
