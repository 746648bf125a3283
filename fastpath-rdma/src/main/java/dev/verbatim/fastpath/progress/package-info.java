/** An endpoint's duty cycle: what one pass does, which channels get a turn, and how the thread waits and is woken. */
@NullMarked
package dev.verbatim.fastpath.progress;

import org.jspecify.annotations.NullMarked;
