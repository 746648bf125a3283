/** The duty cycle, and every wait. Whoever waits serves the moves of other ranks. */
@NullMarked
package dev.verbatim.onesided.progress;

import org.jspecify.annotations.NullMarked;
