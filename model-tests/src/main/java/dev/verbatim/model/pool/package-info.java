/** The reference models of the vbuf module, and a chain that holds real pools, caches and blocks to them on any provider. */
@NullMarked
package dev.verbatim.model.pool;

import org.jspecify.annotations.NullMarked;
