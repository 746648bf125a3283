/** A gRPC service and its client over RDMA. */
@NullMarked
package dev.verbatim.examples.grpc;

import org.jspecify.annotations.NullMarked;
