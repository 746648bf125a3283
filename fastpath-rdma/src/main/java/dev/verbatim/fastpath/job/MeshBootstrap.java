package dev.verbatim.fastpath.job;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.endpoint.RdmaEndpoint;
import dev.verbatim.fastpath.job.Invitation.Excuse;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Connects one rank to all others. Each rank dials the half that follows it and accepts the rest, which evens the load. If
 * any rank cannot listen, all leave the work to {@link Pairings}.
 */
final class MeshBootstrap {
    private static final Duration PORTER_EXIT = Duration.ofSeconds(30);

    private final Job job;
    private final RdmaEndpoint endpoint;
    private final Deadline deadline;
    private final Waiter waiter;
    private final @Nullable Channel[] channels;

    MeshBootstrap(Job job, RdmaEndpoint endpoint, Deadline deadline) {
        this.job = job;
        this.endpoint = endpoint;
        this.deadline = deadline;
        this.waiter = new Waiter.Progressing(endpoint);
        this.channels = new Channel[job.size()];
    }

    /** Returns the channels by rank, with a gap at this one. */
    @Nullable
    Channel[] connectAll() {
        List<byte[]> answers = connectByAddress();
        if (anyExcuse(answers)) {
            turnAwayStrays();
            new Pairings(job, endpoint, deadline).connectAll(channels, Excuse.NO_ADDRESS.isAmong(answers));
        }
        turnAwayStrays();
        return channels;
    }

    /** Returns each rank's invitation or excuse, and connects if there is no excuse. */
    private List<byte[]> connectByAddress() {
        Optional<InetAddress> address = localAddress();
        Listener listener = address.flatMap(this::listen).orElse(null);
        if (listener == null) {
            Excuse excuse = address.isEmpty() ? Excuse.NO_ADDRESS : Excuse.NO_CONNECTION_MANAGER;
            return job.collect(Step.Kind.EXCHANGE, excuse.toBytes(), deadline, waiter);
        }
        try (listener;
                Porter porter = new Porter(listener)) {
            Invitation own =
                    new Invitation(listener.address(), job.host().random().nextLong());
            List<byte[]> answers = job.collect(Step.Kind.EXCHANGE, own.toBytes(), deadline, waiter);
            if (!anyExcuse(answers)) {
                dial(answers);
                // Waiting here rather than in accept shows at once if a rank has given up.
                job.collect(Step.Kind.BARRIER, new byte[0], deadline, waiter);
                accept(own);
            }
            return answers;
        }
    }

    private static boolean anyExcuse(List<byte[]> answers) {
        return Arrays.stream(Excuse.values()).anyMatch(excuse -> excuse.isAmong(answers));
    }

    /** A link-local IPv6 address, which an interface has without being configured, means nothing on another machine. */
    private Optional<InetAddress> localAddress() {
        PortInfo port = endpoint.group().devices().getFirst().port();
        GidSelector selector = endpoint.config().path().gid();
        Stream<InetAddress> candidates =
                port.linkLayer() == LinkLayer.ETHERNET && !selector.equals(GidSelector.automatic())
                        ? Stream.of(selector.select(port).gid().toInetAddress())
                        : port.addresses().stream();
        return candidates
                .filter(address -> !(address instanceof Inet6Address && address.isLinkLocalAddress()))
                .min(Comparator.comparing(InetAddress::isLinkLocalAddress));
    }

    private Optional<Listener> listen(InetAddress address) {
        try {
            return Optional.of(job.host().listen(new InetSocketAddress(address, 0)));
        } catch (VerbsException e) {
            return switch (e.reason()) {
                // The connection manager is not installed, or not for this user.
                case NOT_FOUND, NOT_SUPPORTED, BUSY -> Optional.empty();
                default -> throw e;
            };
        }
    }

    private boolean dials(int from, int to) {
        int ahead = Math.floorMod(to - from, job.size());
        int behind = job.size() - ahead;
        return ahead != 0 && (ahead < behind || (ahead == behind && from < to));
    }

    private void dial(List<byte[]> invitations) {
        for (int distance = 1; distance < job.size(); distance++) {
            int peer = (job.rank() + distance) % job.size();
            if (dials(job.rank(), peer)) {
                Invitation invitation = Invitation.of(peer, invitations.get(peer));
                try {
                    channels[peer] = endpoint.connect(
                            invitation.address(), invitation.token() + job.rank(), deadline.remaining());
                } catch (VerbsException e) {
                    throw new VerbsException(
                            e.reason(), job + " cannot connect to rank " + peer + ": " + e.getMessage(), e);
                }
            }
        }
    }

    private void accept(Invitation own) {
        for (long awaited = awaited().count(); awaited > 0; ) {
            Channel channel = nextAccepted();
            long peer = channel.greeting() - own.token();
            if (peer >= 0 && peer < job.size() && isAwaited((int) peer)) {
                channels[(int) peer] = channel;
                awaited--;
            } else {
                turnAway(channel);
            }
        }
    }

    private void turnAwayStrays() {
        for (Channel stray = endpoint.tryAccept(); stray != null; stray = endpoint.tryAccept()) {
            turnAway(stray);
        }
    }

    private static void turnAway(Channel stray) {
        stray.abort();
        stray.close(); // So that the user sees no event of it.
    }

    private Channel nextAccepted() {
        try {
            return endpoint.accept(deadline.remaining());
        } catch (VerbsException e) {
            if (e.reason() == VerbsException.Reason.TIMED_OUT) {
                throw deadline.missed(RankList.of(awaited()) + " did not connect to " + job, "check the fabric");
            }
            throw e;
        }
    }

    private IntStream awaited() {
        return IntStream.range(0, job.size()).filter(this::isAwaited);
    }

    private boolean isAwaited(int peer) {
        return channels[peer] == null && dials(peer, job.rank());
    }

    /** A thread that passes requests to the endpoint. An endpoint's own listener would stay open for good. */
    private final class Porter implements AutoCloseable {
        private final Task<Boolean> thread;

        Porter(Listener listener) {
            thread = job.host().spawn("mesh-porter", () -> {
                try {
                    ConnectionRequest request;
                    while ((request = listener.await(deadline.nanos())) != null) {
                        endpoint.adopt(request);
                    }
                    return false;
                } catch (VerbsException e) {
                    if (e.reason() == VerbsException.Reason.INTERRUPTED) {
                        return true;
                    }
                    throw e;
                }
            });
        }

        /** Waits on an interrupted thread too, or the listener would close under the porter and fail it. */
        @Override
        public void close() {
            thread.interrupt();
            boolean interrupted = false;
            try {
                while (!join()) {
                    interrupted |= Thread.interrupted();
                }
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }

        private boolean join() {
            try {
                thread.join(PORTER_EXIT);
                return true;
            } catch (VerbsException e) {
                if (e.reason() == VerbsException.Reason.INTERRUPTED) {
                    return false;
                }
                throw e;
            }
        }
    }
}
