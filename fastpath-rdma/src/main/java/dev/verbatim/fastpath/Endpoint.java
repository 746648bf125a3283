package dev.verbatim.fastpath;

import dev.verbatim.fastpath.endpoint.RdmaEndpoint;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Selectable;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread's end of many {@link Channel}s.
 *
 * <p>An endpoint has one owner thread at a time, and so have its channels. Only {@link #execute}, {@link #wakeup()}, {@link #adopt},
 * {@link #counters()}, {@link #group()} and what they return may be used from other threads. The owner may change
 * between calls; a call that overlaps another thread's throws {@code IllegalStateException} and changes nothing.
 *
 * <p><i>Progress</i> moves the protocol; <i>delivery</i> hands messages and events to the user. {@link #poll} does both.
 * Every call that waits makes progress on all channels and delivers nothing, so it may be made from a handler. A peer
 * takes an endpoint that makes no progress for {@link Setting#PEER_TIMEOUT} to be dead.
 *
 * {@snippet :
 * try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
 *     endpoint.listen(host.resolve("*:7471"));
 *     EventHandler echo = EventHandler.replying(Message::segment);
 *     while (running) {
 *         endpoint.poll(echo, Duration.ofSeconds(1));
 *     }
 * }
 * }
 *
 * <p>A call that may wait throws {@link VerbsException} with {@code INTERRUPTED} if its thread is interrupted, even if
 * it would not have had to wait, and leaves the flag set. Closing and shutting down abort instead. Once the endpoint is
 * closed, the methods that act throw {@code IllegalStateException}.
 */
public interface Endpoint extends AutoCloseable {
    /**
     * Opens an endpoint in a group of its own, which closes with it.
     *
     * @throws VerbsException if a device cannot be opened or memory cannot be pinned; nothing is left open
     */
    static Endpoint open(Host host, EndpointConfig config) {
        return RdmaEndpoint.open(host, config);
    }

    /** Returns the group whose devices, registrations and budget it uses. */
    EndpointGroup group();

    /** Returns the host. */
    default Host host() {
        return group().host();
    }

    /** Returns the settings. */
    default EndpointConfig config() {
        return group().config();
    }

    /**
     * Accepts peers at an address until {@link #startShutdown}. Each new channel is reported once, by {@link
     * EventHandler#onAccepted} or by {@link #accept}, and before any of its messages.
     *
     * @return the address, with the port that was picked if 0 was asked for
     * @throws VerbsException as {@link Host#listen} does
     */
    InetSocketAddress listen(InetSocketAddress address);

    /**
     * Closes a listener, and so refuses the requests that wait at it. Its channels go on.
     *
     * @param address as {@link #listen} returned it
     * @throws IllegalArgumentException if the endpoint does not listen there
     */
    default void stopListening(InetSocketAddress address) {
        throw new UnsupportedOperationException(getClass() + " lacks stopListening");
    }

    /**
     * Starts to accept a request from a {@link Listener} of the user's own; {@link EventHandler#onAccepted} or {@link
     * EventHandler#onClosed} follows. Other threads use {@link #adopt}.
     *
     * @throws VerbsException if the peer is no endpoint, or there are no resources; the request has then been rejected
     */
    default Channel startAccept(ConnectionRequest request) {
        throw new UnsupportedOperationException(getClass() + " lacks startAccept");
    }

    /**
     * Takes over a request from a {@link Listener} of the user's own, and answers it as if it had come through {@link
     * #listen}. A closed endpoint rejects it, and so does one that has {@link Setting#MAX_CHANNELS} requests yet to answer.
     * Any thread may call this.
     */
    void adopt(ConnectionRequest request);

    /**
     * Waits for a peer to connect.
     *
     * @throws VerbsException {@code TIMED_OUT}
     */
    Channel accept(Duration timeout);

    /** Makes progress once, and takes the next accepted channel if there is one. */
    @CheckReturnValue
    @Nullable
    Channel tryAccept();

    /** Connects with a greeting of 0. */
    default Channel connect(InetSocketAddress remote, Duration timeout) {
        return connect(remote, 0, timeout);
    }

    /**
     * Connects to an endpoint that listens, which must make progress meanwhile.
     *
     * @param greeting any number, such as a rank, that the peer reads with {@link Channel#greeting()}
     * @throws ChannelException if the peer refuses, cannot be reached or does not answer in time
     * @throws VerbsException if the local device has no resources for another channel
     */
    Channel connect(InetSocketAddress remote, long greeting, Duration timeout);

    /** Starts to connect with a greeting of 0. */
    default Channel startConnect(InetSocketAddress remote, Duration timeout) {
        return startConnect(remote, 0, timeout);
    }

    /**
     * Starts to connect, without waiting for the peer; {@link EventHandler#onConnected} or {@link
     * EventHandler#onClosed} follows. With several devices, or a choice of them, it first waits for the system to pick the route.
     *
     * @throws VerbsException if there is no route through the endpoint's devices, or no resources
     */
    Channel startConnect(InetSocketAddress remote, long greeting, Duration timeout);

    /** Returns the channels that are not closed, oldest first. */
    List<Channel> channels();

    /** Does as {@link #poll(int, EventHandler)} does with a limit of 64 events, and so returns work done, not events. */
    default int poll(EventHandler handler) {
        return poll(64, handler);
    }

    /**
     * Makes progress once and delivers up to {@code limit} events, without waiting. Channels take turns. If the handler
     * throws, the event that it was given is used up, and the rest come with the next poll.
     *
     * @return how much was done, protocol work included; at 0 the caller may idle
     * @throws IllegalStateException if called from a handler
     */
    int poll(int limit, EventHandler handler);

    /**
     * Polls until an event has been delivered, {@link #wakeup()} is called or the timeout passes. After {@link
     * Setting#SPIN_TIME} without work the thread sleeps.
     *
     * @return the number of events delivered
     * @throws IllegalStateException if called from a handler
     */
    int poll(EventHandler handler, Duration timeout);

    /** Makes progress once, without waiting or delivering, and returns how much was done. */
    int progress();

    /**
     * Makes progress until a condition holds, sleeping when there is nothing to do. Another thread that changes the
     * condition calls {@link #wakeup()}.
     *
     * @return false if the timeout passed first
     */
    boolean progressUntil(BooleanSupplier condition, Duration timeout);

    /**
     * Has the owner run a task in a poll, as an event, after those that were given before it. Like a handler, it may use the
     * endpoint and its channels. Tasks that are left run as the endpoint begins to close. Any thread may call this.
     *
     * @throws java.util.concurrent.RejectedExecutionException if it has begun to close
     */
    default void execute(Runnable task) {
        throw new UnsupportedOperationException(getClass() + " lacks execute");
    }

    /**
     * Runs a task once, as {@link #execute} does, when a source such as a {@link Listener} may have something to poll. Closing the
     * source cancels that.
     *
     * @throws IllegalArgumentException if a task waits for that source already
     */
    default void whenReady(Selectable source, Runnable task) {
        throw new UnsupportedOperationException(getClass() + " lacks whenReady");
    }

    /** Ends the current {@link #poll(EventHandler, Duration)}, or else the next one. Any thread may call this. */
    void wakeup();

    /** Lets the user choose where large messages land; by default they land in memory that the endpoint provides. */
    void setLanding(Landing landing);

    /** Does as {@link EndpointGroup#expose} does. */
    default ExposedMemory expose(MemorySegment memory, Access... rights) {
        return group().expose(memory, rights);
    }

    /** Returns the counters: its own, and the totals of all channels that it has had. */
    Counters counters();

    /** Stops accepting peers and calls {@link Channel#startShutdown} on every channel. */
    void startShutdown(Duration timeout);

    /**
     * Does as {@link #startShutdown} does, and waits until all channels are closed. What they received can still be
     * polled.
     *
     * @throws ChannelException for the first channel that did not end in order, with the others suppressed
     */
    void shutdown(Duration timeout);

    /**
     * Aborts every channel and frees everything, at once.
     *
     * @throws IllegalStateException if called from a handler
     */
    void abort();

    /**
     * Closes all channels together, as {@link Channel#close()} does, and frees everything. Messages that are still
     * retained become invalid. Closing twice is harmless.
     *
     * @throws ChannelException after freeing everything, if something that was sent may not have arrived
     * @throws IllegalStateException if called from a handler
     */
    @Override
    void close();
}
