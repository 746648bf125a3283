/** Sends and accesses that outlast the call that started them, and the queue in which their ends wait for delivery. */
@NullMarked
package dev.verbatim.fastpath.operation;

import org.jspecify.annotations.NullMarked;
