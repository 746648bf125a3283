/** The provider {@code native} and its host: whether this machine can do RDMA, and which devices it has. */
@NullMarked
package dev.verbatim.ibverbs;

import org.jspecify.annotations.NullMarked;
