/** Endpoints and their channels: the duty cycle, opening and closing, and the events that the user gets. */
@NullMarked
package dev.verbatim.fastpath.endpoint;

import org.jspecify.annotations.NullMarked;
