/**
 * Ordered, reliable messages of any size over RDMA, and access to memory that a peer has exposed.
 *
 * <p>An {@link dev.verbatim.fastpath.Endpoint} belongs to one thread and drives its {@link
 * dev.verbatim.fastpath.Channel}s, one to each peer. Nothing happens behind that thread's back: the protocol moves
 * only inside its calls. The library takes time, threads and memory from the {@link dev.verbatim.verbs.Host}, so the
 * same program runs on a real device and, reproducibly, in a simulation.
 */
@NullMarked
package dev.verbatim.fastpath;

import org.jspecify.annotations.NullMarked;
