package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.LinkOwner;
import dev.verbatim.fastpath.eager.Resources;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.RailOwner;
import dev.verbatim.fastpath.transport.Receives;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Takes a channel through its stages. Whatever ends it, the rails are first stopped and left to flush, so that all that
 * the device had received is seen; only an abort, or a device that does not flush, skips the wait.
 */
final class Lifecycle extends Duty implements RailOwner, LinkOwner {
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

    private final ProgressEngine engine;
    private final Resources resources;
    private final Handshake handshake;
    private final ChannelEvents events;
    private final CounterArray counters;
    private final CloseStatus status;
    private final Teardown teardown;
    private final InetSocketAddress remote;
    private volatile Stage stage = Stage.CONNECTING;

    /** Stays null for a {@link Pairing}. */
    private @Nullable Connection connection;

    private @Nullable Session session;
    private boolean opened;

    Lifecycle(
            ProgressEngine engine,
            ChannelTable channels,
            RdmaChannel channel,
            InetSocketAddress remote,
            boolean accepted) {
        super(engine.scheduler());
        this.engine = engine;
        this.resources = engine.resources();
        this.remote = remote;
        this.handshake = new Handshake(resources, this);
        this.status = new CloseStatus(remote);
        this.teardown = new Teardown(engine, handshake.rails());
        this.events = new ChannelEvents(this, channels, channel, engine.messages(), accepted);
        this.counters = new CounterArray(resources.counters());
    }

    /** Starts to connect, or throws and leaves nothing behind. */
    void dial(long greeting, Duration timeout) {
        begin(timeout, () -> connection = handshake.dial(remote, greeting, timeout));
    }

    /** Starts to accept, or throws and leaves nothing behind. */
    void answer(ConnectionRequest request, Hello peer) {
        Duration timeout = resources.config().get(Setting.TIMEOUT);
        begin(timeout, () -> {
            connection = handshake.answer(request, peer, timeout);
            meet(peer);
        });
    }

    /** Creates the first rail for a peer that no connection manager finds, or throws and leaves nothing behind. */
    Pairing pair(Duration timeout) {
        begin(timeout, () -> handshake.addRails(1));
        return new Pairing(events.channel(), handshake);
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
    boolean isWorking() {
        return stage == Stage.OPEN || stage == Stage.CLOSING;
    }

    boolean hasOpened() {
        return opened;
    }

    @Nullable
    Session session() {
        return session;
    }

    PathSettings path() {
        return handshake.path();
    }

    ChannelEvents events() {
        return events;
    }

    CounterArray counters() {
        return counters;
    }

    @Nullable
    ChannelException failure() {
        return status.failure();
    }

    /** Returns what to throw at a caller who finds the channel ending or ended. */
    ChannelException unusable() {
        events.markEndKnown();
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
        return describeOutstanding() + resources.inspector().outstanding();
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
            scheduler.limitDeadline(this, resources.host().deadlineAfter(timeout));
            schedule();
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
            requireNonNull(session).postQueued();
            events.signal();
        } catch (RuntimeException problem) {
            failed(problem);
        } catch (Throwable fatal) {
            // The caller gets no result to say that its memory is still in use.
            abort(CloseReason.of(fatal));
            throw fatal;
        }
    }

    @Override
    public void schedule() {
        scheduler.schedule(this);
    }

    @Override
    public void starve() {
        scheduler.starve(this);
    }

    @Override
    public boolean isEnding() {
        return stage != Stage.OPEN || requireNonNull(session).closeHandshake.peerHasClosed();
    }

    @Override
    public boolean isPaused() {
        return events.isPaused();
    }

    @Override
    public void received(Rail rail, Receives receives, int slot, int length) {
        if (listens()) {
            requireNonNull(session).onReceived(rail, receives, slot, length);
        }
    }

    @Override
    public void written(int immediate) {
        if (immediate == Wire.DISCONNECT && connection == null) {
            teardown.setDisconnectOwed(false);
            fail(CloseReason.DISCONNECTED);
        } else if (listens()) {
            requireNonNull(session).onWritten(immediate);
        }
    }

    @Override
    public void sendsRetired() {
        schedule();
    }

    @Override
    public void failed(Throwable problem) {
        CloseReason why = CloseReason.of(problem);
        if (why.isLossOfConnection() && stage.compareTo(Stage.FAILED) < 0) {
            // The connection manager may know better why the work was flushed.
            pollConnection();
        }
        fail(why);
    }

    @Override
    protected void takeTurn() {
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
        events.signal();
    }

    @Override
    protected void expire() {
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

    @Override
    protected void tick() {
        if (isWorking() && !requireNonNull(session).tick()) {
            fail(missed(Kind.PEER_SILENT, "was lost: the peer did not answer within " + Setting.PEER_TIMEOUT));
        } else if (isWorking() && requireNonNull(session).largeReceives.overstays()) {
            fail(missed(Kind.TIMED_OUT, "was aborted: the peer did not finish a message whose memory others wait for"));
        }
    }

    @Override
    protected void deviceFailed(VerbsException problem) {
        abort(CloseReason.of(problem));
    }

    private void turnFailed(Throwable problem) {
        if (stage == Stage.FLUSHING) {
            finish();
        } else {
            failed(problem);
        }
    }

    private void begin(Duration timeout, Runnable start) {
        long deadline = resources.host().deadlineAfter(timeout);
        try {
            engine.checkDevices();
            start.run();
            if (connection != null) {
                engine.selector().add(connection, this::pollConnection);
            }
        } catch (Throwable problem) {
            stage = Stage.CLOSED;
            teardown.undoStart(connection, problem);
            throw problem;
        }
        scheduler.add(this);
        scheduler.setDeadline(this, deadline);
        schedule();
    }

    private void meet(Hello peer) {
        Link link = new Link(resources, handshake.rails(), peer, counters, this);
        session = new Session(link, handshake, engine.messages(), events::chooseLanding, this::checkCanCommit);
        counters.levels(session::level);
    }

    private void checkCanCommit() {
        if (!isWorking()) {
            throw unusable();
        }
    }

    /** Returns whether packets still count. */
    private boolean listens() {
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
        schedule();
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
            scheduler.setDeadline(this, Long.MAX_VALUE);
            markOpened();
        }
        return opened;
    }

    private void markOpened() {
        opened = true;
        resources.counters().count(Counter.CHANNELS_OPENED);
        ChannelOpenedEvent.emit(
                peerName(), events.isAccepted(), handshake.rails().size());
        if (resources.inspector().isTracing()) {
            resources.inspector().trace("the channel to " + peerName() + " is open");
        }
        events.opened();
    }

    private void work(Session current) {
        current.advance(stage == Stage.OPEN);
        if (stage == Stage.OPEN
                && current.closeHandshake.isPeerExhausted()
                && !events.isDelivering()
                && !current.claims.isOpen()) {
            startClosing(resources.config().get(Setting.TIMEOUT), false);
        }
        if (stage == Stage.CLOSING && current.advanceClose()) {
            fail(new CloseReason(Kind.CLOSED, "is closed"));
        }
    }

    /** Notes the first cause, and leaves the rest to the channel's next turn. */
    private void fail(CloseReason why) {
        status.note(why);
        if (stage.compareTo(Stage.FAILED) < 0) {
            stage = Stage.FAILED;
            schedule();
        }
    }

    private void startFlushing() {
        stage = Stage.FLUSHING;
        if (session == null) {
            finish();
            return;
        }
        scheduler.setDeadline(this, resources.host().deadlineAfter(FLUSH_TIMEOUT));
        teardown.stop(connection);
        finishIfFlushed();
    }

    private void finishIfFlushed() {
        if (Flush.isDone(handshake.rails())) {
            finish();
        }
    }

    private void finish() {
        stage = Stage.FLUSHING;
        try {
            teardown.finish(connection, session, this::takeRemainingRingPackets);
        } catch (RuntimeException problem) {
            status.noteTeardownFailure(problem);
        } finally {
            conclude();
        }
    }

    private void takeRemainingRingPackets() {
        try {
            if (listens()) {
                requireNonNull(session).takeRemainingRingPackets();
            }
        } catch (ProtocolViolation violation) {
            fail(CloseReason.of(violation));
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
        scheduler.remove(this);
        if (failure != null) {
            resources.counters().count(Counter.CHANNELS_FAILED);
            ChannelFailedEvent.emit(peerName(), failure);
        }
        if (resources.inspector().isTracing()) {
            resources.inspector().trace(status.summary());
        }
        events.closed();
    }

    @Override
    public String peerName() {
        return status.peerName();
    }
}
