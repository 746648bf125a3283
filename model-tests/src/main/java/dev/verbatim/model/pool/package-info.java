/** The reference model of the vbuf pool, and a harness that holds a real pool to it on any provider. */
@NullMarked
package dev.verbatim.model.pool;

import org.jspecify.annotations.NullMarked;
