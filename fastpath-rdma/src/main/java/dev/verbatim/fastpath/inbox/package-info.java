/** Puts one channel's incoming packets in order, lends their messages to the user, and takes the memory back. */
@NullMarked
package dev.verbatim.fastpath.inbox;

import org.jspecify.annotations.NullMarked;
