package dev.verbatim.fastpath.job;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.endpoint.RdmaChannel;
import dev.verbatim.fastpath.endpoint.RdmaEndpoint;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint with a channel to every other rank of a job.
 *
 * {@snippet :
 * try (Mesh mesh = Mesh.connect(job, EndpointConfig.defaults(), timeout)) {
 *     mesh.channel((mesh.rank() + 1) % mesh.size()).send(tag, bytes);
 *     mesh.endpoint().poll(message -> take(mesh.rankOf(message.channel()), message), timeout);
 *     mesh.barrier(timeout); // so that nobody closes a channel that another still needs
 * }
 * }
 *
 * <p>It belongs to the endpoint's owner thread. Its collective calls count as the {@link Job}'s and fail as those do, but
 * keep the endpoint going while they wait, and may end its next timed poll early. The channels' attachments are the user's.
 */
public final class Mesh implements AutoCloseable {
    private static final long NO_LIMIT = 1L << 60;

    private final Job job;
    private final Endpoint endpoint;
    private final @Nullable Channel[] channels;
    private final IdentityHashMap<Channel, Integer> ranks = new IdentityHashMap<>();

    private Mesh(Job job, Endpoint endpoint, @Nullable Channel[] channels) {
        this.job = job;
        this.endpoint = endpoint;
        this.channels = channels;
        for (int rank = 0; rank < channels.length; rank++) {
            if (rank != job.rank()) {
                ranks.put(channel(rank), rank);
            }
        }
    }

    /**
     * Opens an endpoint on the job's host and connects it to those of all other ranks. This is collective, and returns
     * when all ranks are connected. They meet at an IP address of the first device, the one that the path's GID selector
     * names, and stop listening afterwards. If any rank has no such address or no connection manager, all exchange the
     * addresses of their queue pairs through the job instead.
     *
     * @throws IllegalArgumentException if {@link Setting#MAX_CHANNELS} is too low for the job
     * @throws VerbsException if the endpoint cannot be opened or a rank cannot be reached,
     *     and as a collective call does; nothing is left open but the job
     */
    public static Mesh connect(Job job, EndpointConfig config, Duration timeout) {
        if (config.get(Setting.MAX_CHANNELS) < job.size() - 1) {
            throw new IllegalArgumentException("a job of " + job.size() + " ranks needs " + Setting.MAX_CHANNELS
                    + " to be at least " + (job.size() - 1) + ", not " + config.get(Setting.MAX_CHANNELS));
        }
        Deadline deadline = Deadline.after(job.host(), timeout);
        RdmaEndpoint endpoint = RdmaEndpoint.open(job.host(), forRanks(config));
        try {
            // The other ranks are about to be told where this one is.
            endpoint.keepDevices();
            return new Mesh(job, endpoint, new MeshBootstrap(job, endpoint, deadline).connectAll());
        } catch (RuntimeException | Error e) {
            endpoint.abort();
            throw e;
        }
    }

    /** Ranks often all send before any receives, and they are few and known, so each channel's own limit is enough. */
    private static EndpointConfig forRanks(EndpointConfig config) {
        return config.get(Setting.LANDING_LIMIT) == 0 ? config.with(Setting.LANDING_LIMIT, NO_LIMIT) : config;
    }

    /** Returns the job. */
    public Job job() {
        return job;
    }

    /** Returns this rank's number. */
    public int rank() {
        return job.rank();
    }

    /** Returns the number of ranks. */
    public int size() {
        return job.size();
    }

    /** Returns the endpoint. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /**
     * Returns the channel to another rank, whether or not it is still open.
     *
     * @throws IllegalArgumentException for this rank itself, or one that the job does not have
     */
    public Channel channel(int rank) {
        Channel channel = rank >= 0 && rank < size() ? channels[rank] : null;
        if (channel == null) {
            throw new IllegalArgumentException(
                    job + " has no channel to " + (rank == rank() ? "itself" : "rank " + rank));
        }
        return channel;
    }

    /**
     * Returns the path that the system found to another rank, for further queue pairs to it on the first device: the settings,
     * with the channel's GID, traffic class, service level, partition and MTU.
     *
     * @throws IllegalArgumentException as {@link #channel} does
     */
    public PathSettings path(int rank) {
        return ((RdmaChannel) channel(rank)).path();
    }

    /**
     * Returns the rank at the other end of a channel.
     *
     * @throws IllegalArgumentException if the channel is not one of the mesh's
     */
    public int rankOf(Channel channel) {
        Integer rank = ranks.get(channel);
        if (rank == null) {
            throw new IllegalArgumentException(channel + " is not among the channels of " + job);
        }
        return rank;
    }

    /** Does as {@link Job#exchange} does, making progress but delivering nothing. */
    public List<byte[]> exchange(byte[] value, Duration timeout) {
        return collect(Step.Kind.EXCHANGE, value, timeout, new Waiter.Progressing(endpoint));
    }

    /**
     * Does as {@link Job#exchange} does, polling with a handler. What the handler throws ends the call, and leaves the
     * job out of step.
     */
    public List<byte[]> exchange(byte[] value, EventHandler handler, Duration timeout) {
        return collect(Step.Kind.EXCHANGE, value, timeout, new Waiter.Polling(endpoint, handler));
    }

    /**
     * Waits for all ranks, making progress but delivering nothing. It does not travel on the channels, so messages that
     * were sent before it may arrive after it.
     */
    public void barrier(Duration timeout) {
        collect(Step.Kind.BARRIER, new byte[0], timeout, new Waiter.Progressing(endpoint));
    }

    /**
     * Waits for all ranks, polling with a handler, so that those still at work get their answers. What the handler throws
     * ends the call, and leaves the job out of step.
     */
    public void barrier(EventHandler handler, Duration timeout) {
        collect(Step.Kind.BARRIER, new byte[0], timeout, new Waiter.Polling(endpoint, handler));
    }

    private List<byte[]> collect(Step.Kind kind, byte[] value, Duration timeout, Waiter waiter) {
        return job.collect(kind, value, Deadline.after(job.host(), timeout), waiter);
    }

    /** Does as {@link Endpoint#close()} does, without waiting for the other ranks. The job stays open. */
    @Override
    public void close() {
        endpoint.close();
    }
}
