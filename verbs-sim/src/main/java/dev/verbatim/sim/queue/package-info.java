/** The queues between a program and its device. A work queue's slots are freed only when a completion is polled. */
@NullMarked
package dev.verbatim.sim.queue;

import org.jspecify.annotations.NullMarked;
