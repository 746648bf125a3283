/** Counters, and events for the flight recorder. */
@NullMarked
package dev.verbatim.fastpath.metrics;

import org.jspecify.annotations.NullMarked;
