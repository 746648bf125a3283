/**
 * Ordered, reliable messages of any size over RDMA, and access to memory that a peer has exposed.
 *
 * <p>An {@link dev.verbatim.fastpath.Endpoint} belongs to one thread and drives its {@link
 * dev.verbatim.fastpath.Channel}s, one to each peer. Nothing happens behind that thread's back: the protocol moves
 * only inside its calls. The library takes time, threads and memory from the {@link dev.verbatim.verbs.Host}, so the
 * same program runs on a real device and, reproducibly, in a simulation.
 *
 * <p>Start with {@link dev.verbatim.fastpath.Endpoint#open}. Programs implement {@link
 * dev.verbatim.fastpath.EventHandler} and {@link dev.verbatim.fastpath.Landing}, to which later releases add only default
 * methods. The other interfaces are the library's to implement and may gain methods, and the enums may gain constants.
 */
@NullMarked
package dev.verbatim.fastpath;

import org.jspecify.annotations.NullMarked;
