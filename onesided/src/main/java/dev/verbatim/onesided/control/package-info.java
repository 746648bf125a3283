/** Messages between ranks, over the channels of a mesh, and the knowledge of which ranks are still there. */
@NullMarked
package dev.verbatim.onesided.control;

import org.jspecify.annotations.NullMarked;
