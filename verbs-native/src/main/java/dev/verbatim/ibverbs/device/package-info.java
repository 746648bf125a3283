/** An open device and everything created on it, as drivers over libibverbs. */
@NullMarked
package dev.verbatim.ibverbs.device;

import org.jspecify.annotations.NullMarked;
