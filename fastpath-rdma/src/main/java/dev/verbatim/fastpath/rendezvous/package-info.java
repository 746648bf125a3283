/** Moves messages that are longer than a packet: read by the receiver, written by the sender, or copied in fragments. */
@NullMarked
package dev.verbatim.fastpath.rendezvous;

import org.jspecify.annotations.NullMarked;
