/**
 * RDMA verbs that run unchanged on any provider. A {@link dev.verbatim.verbs.Host} is one machine, real or simulated.
 * You register memory with one of its devices, post requests to a queue pair, and poll for their completions. Until a
 * request has completed, its memory is the device's.
 *
 * {@snippet :
 * qp.connect(peer);
 * qp.postWrite(1, region, 0, 64, remote, 0, SIGNALED);
 * long deadline = host.deadlineAfter(Duration.ofSeconds(5));
 * while (cq.poll(16, Completion::throwIfFailed) == 0) {
 *     host.idle(deadline);
 * }
 * }
 *
 * <p>Start at {@link dev.verbatim.verbs.Verbs#open()}, and go on to {@link dev.verbatim.verbs.Device}, {@link
 * dev.verbatim.verbs.ProtectionDomain}, {@link dev.verbatim.verbs.QueuePair} and {@link
 * dev.verbatim.verbs.CompletionQueue}.
 *
 * <p>Conventions that hold for the whole package:
 *
 * <ul>
 *   <li><b>Misuse</b> throws the JDK's exceptions, the same on every provider: {@code IllegalStateException} for
 *       something closed or in the wrong state, {@code IllegalArgumentException} for a bad value or an object of
 *       another device, {@code IndexOutOfBoundsException} for a bad range. What the device or the network refuses is a
 *       {@link dev.verbatim.verbs.VerbsException}. A full queue is a return value.
 *   <li><b>Closing</b> twice is harmless. Closing a parent before its children throws, names them, and leaves the
 *       parent usable.
 *   <li><b>Time:</b> a {@code Duration} counts from the call; a {@code deadlineNanos} is a reading of {@link
 *       dev.verbatim.verbs.Host#nanoTime()}. A wait that is interrupted throws with the reason {@code INTERRUPTED} and
 *       leaves the thread's interrupt flag set.
 *   <li><b>Threads:</b> every object is thread-safe unless its documentation says otherwise.
 *   <li><b>Later releases:</b> the interfaces are for calling and mocking, and may gain methods; implement only {@code
 *       Provider} and {@code CompletionHandler}. Enums may gain constants, so give a switch a default. Records may gain
 *       components and keep their constructors, so use their accessors rather than record patterns.
 * </ul>
 */
@NullMarked
package dev.verbatim.verbs;

import org.jspecify.annotations.NullMarked;
