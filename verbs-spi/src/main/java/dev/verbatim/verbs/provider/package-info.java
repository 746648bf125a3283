/**
 * The narrow interfaces that a provider implements: one driver for each kind of object, each made by the driver of its
 * parent. Programs do not use them.
 *
 * {@snippet :
 * @Override
 * public HostRuntime runtime() {
 *     return jdkRuntime; // A simulator would give its own threads and clock.
 * }
 * }
 *
 * <p>Start at {@link dev.verbatim.verbs.provider.HostDriver}, which leads to {@link
 * dev.verbatim.verbs.provider.DeviceDriver} and {@link dev.verbatim.verbs.provider.QueuePairDriver}. A provider for
 * real devices takes its threads and time from a {@link dev.verbatim.verbs.provider.JdkRuntime}.
 *
 * <p>The package {@code dev.verbatim.verbs.checked} stands between a program and these drivers, and guarantees that:
 *
 * <ul>
 *   <li>arguments are in range, alive, and belong to the same device, so a driver may cast them to its own classes;
 *   <li>no driver is called after or during its {@code close}, which comes once and after that of its children;
 *   <li>calls on one queue pair, completion queue, shared receive queue, listener or connection never overlap, though
 *       they may come from different threads. All other drivers must be thread-safe.
 * </ul>
 *
 * <p>Drivers never wait, except in {@code HostRuntime} and {@code SelectorDriver.await}. They report failure with a
 * {@code VerbsException} that names the cause and the cure, and a failed call leaves nothing behind.
 *
 * <p>A later release may add default methods to a driver, fields to a request or an entry, and kinds of events. It asks
 * for a new operation or attribute only from a device that lists its {@code Capability}.
 */
@NullMarked
package dev.verbatim.verbs.provider;

import org.jspecify.annotations.NullMarked;
