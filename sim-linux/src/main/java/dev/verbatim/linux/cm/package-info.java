/** The write() commands of {@code /dev/infiniband/rdma_cm}, translated into calls on the simulator's connection manager. */
@NullMarked
package dev.verbatim.linux.cm;

import org.jspecify.annotations.NullMarked;
