/** Ranks that share a counter, a lock and a table in one-sided memory. */
@NullMarked
package dev.verbatim.examples.ranks;

import org.jspecify.annotations.NullMarked;
