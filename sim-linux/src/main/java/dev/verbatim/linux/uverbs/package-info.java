/** The write() commands of {@code /dev/infiniband/uverbsN}, translated into calls on the simulator's drivers. */
@NullMarked
package dev.verbatim.linux.uverbs;

import org.jspecify.annotations.NullMarked;
