/** A channel from its handshake to its last event: its stages, the routing of its packets, and the user's view of it. */
@NullMarked
package dev.verbatim.fastpath.channel;

import org.jspecify.annotations.NullMarked;
