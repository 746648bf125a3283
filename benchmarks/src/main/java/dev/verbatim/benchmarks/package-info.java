/** Benchmarks, each beside a baseline. They time the host's CPU, and say nothing about any RDMA device. */
@NullMarked
package dev.verbatim.benchmarks;

import org.jspecify.annotations.NullMarked;
