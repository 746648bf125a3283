/** Devices, buffers and rails, and the cutting of a transfer into work requests. onesided shares these. */
@NullMarked
package dev.verbatim.fastpath.transport;

import org.jspecify.annotations.NullMarked;
