/**
 * Programs of a fixed number of ranks: how the ranks find each other, in one process, in a simulation or under a
 * launcher, and how each gets a channel to every other.
 */
@NullMarked
package dev.verbatim.fastpath.job;

import org.jspecify.annotations.NullMarked;
