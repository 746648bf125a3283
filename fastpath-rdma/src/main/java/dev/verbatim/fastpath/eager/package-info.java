/** Carries packets to one peer and orders those from it: rings, credits, the backlog, and the views of messages. */
@NullMarked
package dev.verbatim.fastpath.eager;

import org.jspecify.annotations.NullMarked;
