package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.ChannelScheduler;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.inspect.Inspector;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Takes a channel through its stages. Whatever ends it, the rails are first stopped and left to flush, so that all that
 * the device had received is seen; only an abort, or a device that does not flush, skips the wait.
 */
final class Lifecycle {
    private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(1);

    private enum Stage {
        CONNECTING,
        JOINING_RAILS,
        OPEN,
        CLOSING,
        FAILED,
        FLUSHING,
        CLOSED
    }

    final RdmaChannel channel;
    final ChannelScheduler<Lifecycle>.Entry turn;
    final CounterArray counters;
    final String peerName;

    /** Null until the peer has answered. */
    @Nullable
    Session session;

    /** Whether the user has been told that the channel is ending. */
    boolean endKnown;

    private final ProgressEngine engine;
    private final SessionFactory sessions;
    private final Host host;
    private final Inspector inspector;
    private final Duration defaultTimeout;
    private final Handshake handshake;
    private final CloseStatus status;
    private final Teardown teardown;
    private final InetSocketAddress remote;
    private volatile Stage stage = Stage.CONNECTING;

    /** Stays null for a {@link Pairing}. */
    private @Nullable Connection connection;

    private boolean opened;
    private boolean paused;

    Lifecycle(
            RdmaChannel channel,
            ProgressEngine engine,
            SessionFactory sessions,
            Devices devices,
            InetSocketAddress remote) {
        this.channel = channel;
        this.engine = engine;
        this.sessions = sessions;
        this.host = devices.host;
        this.inspector = Inspector.of(host);
        this.defaultTimeout = devices.config.get(Setting.TIMEOUT);
        this.remote = remote;
        // This never asks a name server, whose answer would differ from run to run.
        this.peerName =
                remote.getHostString() + (remote.isUnresolved() && remote.getPort() == 0 ? "" : ":" + remote.getPort());
        this.turn = engine.scheduler.newEntry(this);
        this.counters = new CounterArray(engine.counters);
        this.handshake = new Handshake(devices, engine.adapters(), this);
        this.status = new CloseStatus(peerName);
        this.teardown = new Teardown(host, engine, handshake.rails());
    }

    /** Starts to connect, or throws and leaves nothing behind. */
    void dial(long greeting, Duration timeout) {
        begin(timeout, () -> connection = handshake.dial(remote, greeting, timeout));
    }

    /** Starts to accept, or throws and leaves nothing behind. */
    void answer(ConnectionRequest request, Hello peer) {
        begin(defaultTimeout, () -> {
            connection = handshake.answer(request, peer, defaultTimeout);
            meet(peer);
        });
    }

    /** Creates the first rail for a peer that no connection manager finds, or throws and leaves nothing behind. */
    Pairing pair(Duration timeout) {
        begin(timeout, () -> handshake.addRails(1));
        return new Pairing(channel, handshake);
    }

    void connectPaired(Hello peer, QueuePairAddress address) {
        if (stage != Stage.CONNECTING) {
            throw unusable();
        }
        handshake.connectFirst(peer, address);
        meet(peer);
    }

    void establishPaired() {
        if (stage == Stage.CONNECTING) {
            teardown.setDisconnectOwed(true);
            startJoiningRails();
        }
    }

    Channel.State state() {
        return switch (stage) {
            case CONNECTING, JOINING_RAILS -> Channel.State.CONNECTING;
            case OPEN -> Channel.State.OPEN;
            case CLOSING, FAILED, FLUSHING -> Channel.State.CLOSING;
            case CLOSED -> Channel.State.CLOSED;
        };
    }

    boolean isClosed() {
        return stage == Stage.CLOSED;
    }

    /** Returns whether it can still post. */
    private boolean isWorking() {
        return stage == Stage.OPEN || stage == Stage.CLOSING;
    }

    void checkWorking() {
        if (!isWorking()) {
            throw unusable();
        }
    }

    /** Returns the session once the channel has opened, even after its end. */
    @Nullable
    Session sessionIfOpened() {
        return opened ? session : null;
    }

    void setPaused(boolean value) {
        paused = value;
        if (session != null) {
            session.inbox.paused = value;
        }
    }

    InetSocketAddress localAddress() {
        return connection == null ? new InetSocketAddress(0) : connection.localAddress();
    }

    PathSettings path() {
        return handshake.path();
    }

    @Nullable
    ChannelException failure() {
        return status.failure();
    }

    /** Returns what to throw at a caller who finds the channel ending or ended. */
    ChannelException unusable() {
        endKnown = true;
        return status.refusal(isClosed(), session != null && session.closeHandshake.peerHasClosed());
    }

    /** Says, in indented lines, what the channel has yet to do. */
    String describeOutstanding() {
        if (session == null) {
            return "\n  the peer has not answered the request to connect";
        }
        return opened ? session.describeOutstanding() : "\n  the peer has answered, but not yet joined its rails";
    }

    /** Adds what the device has yet to do. */
    String describeStall() {
        return describeOutstanding() + inspector.outstanding();
    }

    /** Returns the cause for a missed deadline. */
    CloseReason missed(Kind kind, String what) {
        return new CloseReason(kind, what, null, describeStall());
    }

    /** Begins an orderly end; one that is under way keeps the earlier deadline. */
    void startClosing(Duration timeout, boolean leaving) {
        if (state() == Channel.State.CONNECTING) {
            abort(new CloseReason(Kind.ABORTED, "was closed before it had opened"));
        } else if (isWorking()) {
            Session current = requireNonNull(session);
            current.claims.cancel();
            if (leaving && !current.closeHandshake.isLeaving()) {
                current.closeHandshake.leave();
            }
            stage = Stage.CLOSING;
            channel.setSteady(null);
            turn.limitDeadline(host.deadlineAfter(timeout));
            turn.schedule();
        }
    }

    /** Ends the channel before returning. It must not be called while completions are being routed. */
    void abort(CloseReason why) {
        if (!isClosed()) {
            fail(why);
            finish();
        }
    }

    /** Blames the peer for a message that turns out to be malformed as it is delivered, which may be after the end. */
    void reject(ProtocolViolation violation) {
        if (isClosed()) {
            status.reverse(CloseReason.of(violation));
        } else {
            status.overrule(CloseReason.of(violation));
            finish();
        }
        requireNonNull(session).inbox.discardDeliverable();
    }

    /** Posts what a call has just queued. */
    void post() {
        try {
            requireNonNull(session).largeSends.drainOutbox();
            session.accesses.advance();
            review();
            channel.signal();
        } catch (RuntimeException problem) {
            failed(problem);
        } catch (Throwable fatal) {
            // The caller gets no result to say that its memory is still in use.
            abort(CloseReason.of(fatal));
            throw fatal;
        }
    }

    /** Takes stock after any work on the session but the common case: whether it has failed, and whether it is steady. */
    void review() {
        Session current = requireNonNull(session);
        RuntimeException problem = current.link.takeFailure();
        if (problem != null) {
            failed(problem);
        }
        channel.setSteady(stage == Stage.OPEN && current.isSteady() ? current : null);
    }

    /** Gives a turn to a channel that either side has begun to close, and that may have been waiting for its user. */
    void resumeEnding() {
        if (stage != Stage.OPEN || requireNonNull(session).closeHandshake.peerHasClosed()) {
            turn.schedule();
        }
    }

    /** Takes a packet out of a receive, which is posted again after this call. */
    void received(ChannelRail rail, int slot, int length) {
        if (listens()) {
            requireNonNull(session).onReceived(rail, slot, length);
        }
    }

    /** Takes a write with immediate data. */
    void written(int immediate) {
        if (immediate == Wire.DISCONNECT && connection == null) {
            teardown.setDisconnectOwed(false);
            fail(CloseReason.DISCONNECTED);
        } else if (listens()) {
            requireNonNull(session).incomingRing.onWritten(immediate);
        }
    }

    void failed(Throwable problem) {
        CloseReason why = CloseReason.of(problem);
        if (why.isLossOfConnection() && stage.compareTo(Stage.FAILED) < 0) {
            // The connection manager may know better why the work was flushed.
            pollConnection();
        }
        fail(why);
    }

    /** Does what has become possible. */
    void takeTurn() {
        try {
            switch (stage) {
                case CONNECTING -> pollConnection();
                case JOINING_RAILS -> joinRails();
                case OPEN, CLOSING -> work(requireNonNull(session));
                case FAILED -> startFlushing();
                case FLUSHING -> finishIfFlushed();
                case CLOSED -> {}
            }
        } catch (RuntimeException problem) {
            turnFailed(problem);
        } catch (Throwable fatal) {
            turnFailed(fatal);
            throw fatal;
        }
        channel.signal();
    }

    /** Takes the passing of its deadline. */
    void expire() {
        if (connection == null && session != null && session.closeHandshake.wasOrderly(true)) {
            // The peer has finished and gone, and only its word of that was lost.
            abort(CloseReason.DISCONNECTED);
            return;
        }
        abort(missed(
                Kind.TIMED_OUT,
                opened
                        ? "did not close in time, so the peer may lack its last messages"
                        : "did not open in time; check that the peer is polling"));
    }

    /** Takes a tick of the scheduler. No channel may end during this. */
    void tick() {
        if (isWorking() && !requireNonNull(session).tick()) {
            fail(missed(Kind.PEER_SILENT, "was lost: the peer did not answer within " + Setting.PEER_TIMEOUT));
        } else if (isWorking() && requireNonNull(session).largeReceives.overstays()) {
            fail(missed(Kind.TIMED_OUT, "was aborted: the peer did not finish a message whose memory others wait for"));
        }
    }

    private void turnFailed(Throwable problem) {
        if (stage == Stage.FLUSHING) {
            finish();
        } else {
            failed(problem);
        }
    }

    private void begin(Duration timeout, Runnable start) {
        long deadline = host.deadlineAfter(timeout);
        try {
            engine.checkDevices();
            start.run();
            if (connection != null) {
                engine.selector.add(connection, this::pollConnection);
            }
        } catch (Throwable problem) {
            stage = Stage.CLOSED;
            teardown.undoStart(connection, problem);
            throw problem;
        }
        turn.join();
        turn.setDeadline(deadline);
        turn.schedule();
    }

    private void meet(Hello peer) {
        session = sessions.create(channel, this, handshake, peer);
        session.inbox.paused = paused;
        counters.levels(session::level);
    }

    /** Returns whether packets still count, once those that came before have been taken. */
    private boolean listens() {
        engine.rings.takeAnnounced(null);
        if (session == null && !status.hasCause()) {
            pollConnection();
        }
        return session != null && status.isStateSound();
    }

    private void pollConnection() {
        Connection current = connection;
        if (current == null) {
            return;
        }
        try {
            Connection.State state = current.poll();
            if (state == Connection.State.FAILED) {
                fail(CloseReason.ofSetUp(current.failure().orElseThrow()));
            } else if (state != Connection.State.CONNECTING && stage == Stage.CONNECTING) {
                establish(current);
            }
            if (state == Connection.State.DISCONNECTED) {
                fail(CloseReason.DISCONNECTED);
            }
        } catch (RuntimeException problem) {
            fail(CloseReason.of(problem));
        }
    }

    private void establish(Connection established) {
        if (session == null) {
            meet(handshake.onAnswer(established.privateData()));
        }
        startJoiningRails();
    }

    private void startJoiningRails() {
        stage = Stage.JOINING_RAILS;
        openIfReady();
        turn.schedule();
    }

    private void joinRails() {
        requireNonNull(session).link.postControls();
        if (openIfReady()) {
            work(session);
        }
    }

    private boolean openIfReady() {
        if (handshake.areRailsReady()) {
            stage = Stage.OPEN;
            turn.setDeadline(Long.MAX_VALUE);
            markOpened();
        }
        return opened;
    }

    private void markOpened() {
        opened = true;
        engine.counters.count(Counter.CHANNELS_OPENED);
        ChannelOpenedEvent.emit(peerName, channel.accepted, handshake.rails().size());
        if (inspector.isTracing()) {
            inspector.trace("the channel to " + peerName + " is open");
        }
        channel.onOpened();
    }

    private void work(Session current) {
        current.advance(channel, stage == Stage.OPEN);
        review();
        if (stage == Stage.OPEN
                && current.closeHandshake.isPeerExhausted()
                && !channel.delivering
                && !current.claims.isOpen()) {
            startClosing(defaultTimeout, false);
        }
        if (stage == Stage.CLOSING && current.advanceClose()) {
            fail(new CloseReason(Kind.CLOSED, "is closed"));
        }
    }

    /** Notes the first cause, and leaves the rest to the channel's next turn. */
    private void fail(CloseReason why) {
        status.note(why);
        channel.setSteady(null);
        if (stage.compareTo(Stage.FAILED) < 0) {
            stage = Stage.FAILED;
            turn.schedule();
        }
    }

    private void startFlushing() {
        stage = Stage.FLUSHING;
        if (session == null) {
            finish();
            return;
        }
        turn.setDeadline(host.deadlineAfter(FLUSH_TIMEOUT));
        teardown.stop(connection);
        finishIfFlushed();
    }

    private void finishIfFlushed() {
        if (teardown.isFlushed()) {
            finish();
        }
    }

    private void finish() {
        stage = Stage.FLUSHING;
        channel.setSteady(null);
        try {
            teardown.finish(connection, session, this::takeRemainingRingPackets);
        } catch (RuntimeException problem) {
            status.noteTeardownFailure(problem);
        } finally {
            conclude();
        }
    }

    private void takeRemainingRingPackets() {
        if (listens()) {
            requireNonNull(session).incomingRing.takeRemaining();
        }
    }

    private void conclude() {
        status.decide(session);
        ChannelException failure = status.failure();
        if (!opened && session != null && (failure == null || session.inbox.hasMessage())) {
            // The peer was done before this side had noticed that it had begun.
            markOpened();
        }
        stage = Stage.CLOSED;
        turn.leave();
        if (failure != null) {
            engine.counters.count(Counter.CHANNELS_FAILED);
            ChannelFailedEvent.emit(peerName, failure);
        }
        if (inspector.isTracing()) {
            inspector.trace(status.summary());
        }
        channel.onClosed();
    }
}
