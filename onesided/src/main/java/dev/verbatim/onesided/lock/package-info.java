/** Locks that are words in a window. */
@NullMarked
package dev.verbatim.onesided.lock;

import org.jspecify.annotations.NullMarked;
