/**
 * Pinning on demand. A target divides a budget among its peers; a firehose is one peer's right to keep one region of a
 * window pinned; a move trades idle firehoses for a new one.
 *
 * <p>A window is cut into aligned blocks of the region size, and a region is a run of pages within one block. So merging
 * neighbours can never outgrow the region size, and finding a region is a look-up by block.
 */
@NullMarked
package dev.verbatim.onesided.firehose;

import org.jspecify.annotations.NullMarked;
