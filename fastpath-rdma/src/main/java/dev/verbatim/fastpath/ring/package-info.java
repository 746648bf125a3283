/** The bookkeeping of a ring of slots that a peer writes, on plain memory and free of any device. */
@NullMarked
package dev.verbatim.fastpath.ring;

import org.jspecify.annotations.NullMarked;
