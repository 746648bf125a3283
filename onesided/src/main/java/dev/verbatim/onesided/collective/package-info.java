/** Calls that all ranks make together, and the check that they really made the same one. */
@NullMarked
package dev.verbatim.onesided.collective;

import org.jspecify.annotations.NullMarked;
