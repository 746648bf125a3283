/** Carries packets to one peer: over its rails and rings, within its credits, and with credits for it on each. */
@NullMarked
package dev.verbatim.fastpath.link;

import org.jspecify.annotations.NullMarked;
