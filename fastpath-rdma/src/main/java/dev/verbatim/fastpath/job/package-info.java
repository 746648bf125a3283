/**
 * Programs of a fixed number of ranks. A {@link dev.verbatim.fastpath.job.Job} is one rank's view of the others, in
 * one process, in a simulation or under a launcher, and uses no device. A {@link dev.verbatim.fastpath.job.Mesh} adds
 * a channel to every other rank.
 *
 * {@snippet :
 * try (Job job = Job.fromLauncher(host, timeout);
 *         Mesh mesh = Mesh.connect(job, EndpointConfig.defaults(), timeout)) {
 *     mesh.channel((mesh.rank() + 1) % mesh.size()).send(tag, bytes);
 *     mesh.channel((mesh.rank() + mesh.size() - 1) % mesh.size()).receive(timeout).close();
 *     mesh.barrier(timeout);
 * }
 * }
 *
 * <p>Start at {@link dev.verbatim.fastpath.job.Job#fromLauncher}, or for ranks in one JVM at {@link
 * dev.verbatim.fastpath.job.LocalJob}.
 */
@NullMarked
package dev.verbatim.fastpath.job;

import org.jspecify.annotations.NullMarked;
