/** The loop that serves programs in the kernel's place, and the files by which they find their devices. */
@NullMarked
package dev.verbatim.linux.kernel;

import org.jspecify.annotations.NullMarked;
