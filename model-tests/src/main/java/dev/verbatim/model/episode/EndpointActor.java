package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.channel.Conservation;
import dev.verbatim.model.channel.Exposures;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.channel.UserMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An endpoint and its user, who holds each event to what has gone before. */
final class EndpointActor implements EventHandler {
    /** What an actor exposes. */
    static final Payload EXPOSED = new Payload(1, 4096);

    /** A handle for calls that must be refused before it matters. */
    static final RemoteMemory NOWHERE =
            new RemoteMemory(List.of(new RemoteRegion(0, 8, 0)), Set.of(Access.REMOTE_READ, Access.REMOTE_ATOMIC));

    /** What a thread of its own does with the endpoint. It sleeps whenever it can, so that a lost wake-up shows. */
    enum Attention {
        POLLING,
        PROGRESSING,
        /** There is no such thread, and the script may use the endpoint. */
        NONE
    }

    final Host host;
    final Endpoint endpoint;
    final Arena arena;
    final List<Line> lines = new ArrayList<>();

    /** Null if the limit on pinned memory leaves no room. */
    final @Nullable ExposedMemory exposed;

    /** Runs inside the handler, after the message has been checked. */
    BiConsumer<Line, Message> onMessage = (_, _) -> {};

    /** Runs last in the handler of every event. */
    Runnable afterEvent = () -> {};

    int events;

    /** Channels that failed before they were given to the user; -1 if a race decides. */
    int unseenFailures;

    /** Its devices have failed. */
    boolean broken;

    boolean shutDown;
    boolean closed;

    /** Its host is down, so that nothing of it may be touched. */
    boolean dead;

    private final Stage stage;
    private final String name;
    private @Nullable InetSocketAddress address;
    private @Nullable Task<Boolean> thread;
    private Attention attention = Attention.NONE;

    EndpointActor(Stage stage, String name, Endpoint endpoint) {
        this.stage = stage;
        this.name = name;
        this.host = endpoint.host();
        this.endpoint = endpoint;
        this.arena = host.openArena();
        this.exposed = Exposures.tryExpose(
                endpoint,
                arena.allocate(EXPOSED.length(), Long.BYTES).copyFrom(MemorySegment.ofArray(EXPOSED.bytes())),
                Access.REMOTE_READ);
    }

    /** Returns where it listens, and starts to if it does not. */
    InetSocketAddress address() {
        if (address == null) {
            address = endpoint.listen(host.resolve(host.name() + ":0"));
        }
        return address;
    }

    long count(Counter counter) {
        return endpoint.counters().get(counter);
    }

    Duration setting(Setting<Duration> setting) {
        return endpoint.config().get(setting);
    }

    Payload newPayload(int length) {
        return new Payload(stage.nextNumber(), length);
    }

    UserMemory lend(MemoryKind kind, Payload contents) {
        return new UserMemory(kind, contents.bytes(), host, arena);
    }

    Line startConnect(InetSocketAddress remote, Duration timeout) {
        return enrol(endpoint.startConnect(remote, stage.nextNumber(), timeout));
    }

    /** Takes a channel that a call has returned, and that no event may introduce. */
    Line given(Channel channel) {
        Line line = enrol(channel);
        line.announced = true;
        return line;
    }

    /** Ends its thread, which must wake at once, and starts another unless there is to be none. */
    void attend(Attention next) {
        Task<Boolean> last = thread;
        if (next == attention) {
            return;
        }
        attention = Attention.NONE;
        thread = null;
        if (last != null) {
            long asked = stage.clock.now();
            endpoint.wakeup();
            last.join(Clock.ENDLESS.multipliedBy(2));
            stage.clock.expectPromptly(this + "'s waking", asked, stage.clock.now());
        }
        attention = next;
        if (next != Attention.NONE) {
            thread = host.spawn(name, this::serve);
        }
    }

    /** Throws what its thread has thrown. */
    void checkThread() {
        if (thread != null && thread.isDone()) {
            thread.get();
        }
    }

    boolean isAttended() {
        return attention != Attention.NONE;
    }

    @Override
    public void onDeviceFailed(Endpoint failed, VerbsException cause) {
        events++;
        expect("the endpoint whose device has failed", failed, endpoint);
    }

    /** Polls, and checks that the call counts the events. */
    int poll(Duration timeout) {
        int before = events;
        int delivered = endpoint.poll(this, timeout);
        expect("the events that a poll counts", delivered, events - before);
        Conservation.expectWithinLimits(endpoint);
        return delivered;
    }

    void close() {
        closed = true;
        Line.leave(lines, endpoint::close);
    }

    void abort() {
        closed = true;
        lines.forEach(Line::markTold);
        Line.leave(lines, endpoint::abort);
    }

    /** Checks that the endpoint's counters are the sums of its channels', which must all have ended. */
    void audit() {
        lines.forEach(Line::audit);
        Conservation.expectAllReturned(endpoint);
        expect(this + "'s channels", endpoint.channels(), List.of());
        if (unseenFailures >= 0) {
            long failed =
                    lines.stream().filter(line -> line.verdict() != Kind.CLOSED).count();
            expect(this + "'s CHANNELS_FAILED", count(Counter.CHANNELS_FAILED), failed + unseenFailures);
        }
        for (Counter counter : List.of(Counter.MESSAGES_SENT, Counter.BYTES_RECEIVED, Counter.DROPPED_MESSAGES)) {
            expect(
                    this + "'s " + counter,
                    count(counter),
                    lines.stream().mapToLong(line -> line.count(counter)).sum());
        }
    }

    private boolean serve() {
        while (attention == Attention.POLLING) {
            poll(Clock.ENDLESS);
        }
        while (attention == Attention.PROGRESSING) {
            endpoint.progressUntil(() -> attention == Attention.NONE, Clock.ENDLESS);
        }
        return true;
    }

    private Line enrol(Channel channel) {
        expect(this + " is given a channel twice", channel.attachment() != null, false);
        expect("a channel's endpoint is its own", endpoint.equals(channel.endpoint()), true);
        Line line = stage.pair(this, channel);
        lines.add(line);
        return line;
    }

    @Override
    public void onAccepted(Channel channel) {
        handle(given(channel), _ -> {});
    }

    @Override
    public void onConnected(Channel channel) {
        handle(lineOf(channel), line -> {
            expect(line + " is announced twice", line.announced, false);
            line.announced = true;
        });
    }

    @Override
    public void onMessage(Message message) {
        handle(announced(message.channel()), line -> {
            expect(line + "'s handler gets a message while paused", line.paused, false);
            line.take(message);
            onMessage.accept(line, message);
        });
    }

    @Override
    public void onWritable(Channel channel) {
        handle(announced(channel), line -> {
            expect(line + " is owed onWritable", line.owedWritable, true);
            expect(line + "'s state at onWritable", channel.state(), Channel.State.OPEN);
            line.owedWritable = false;
        });
    }

    @Override
    public void onSendComplete(Channel channel, long id) {
        handle(announced(channel), line -> line.onOperationEnded(id, false, null));
    }

    @Override
    public void onAccessComplete(Channel channel, long id, long fetched) {
        expect("what a read fetches", fetched, 0L);
        handle(announced(channel), line -> line.onOperationEnded(id, true, null));
    }

    @Override
    public void onOperationFailed(Channel channel, long id, ChannelException cause) {
        handle(announced(channel), line -> line.onOperationEnded(id, false, cause));
    }

    @Override
    public void onClosed(Channel channel, @Nullable ChannelException cause) {
        handle(lineOf(channel), line -> line.onClosed(cause));
    }

    private void handle(Line line, Consumer<Line> event) {
        events++;
        expect(line + " has an event after its last", line.over, false);
        event.accept(line);
        afterEvent.run();
    }

    private Line announced(Channel channel) {
        Line line = lineOf(channel);
        expect(line + " has an event before its first", !line.announced, false);
        return line;
    }

    private Line lineOf(Channel channel) {
        expect(this + " has an event of a channel that it was never given", channel.attachment() == null, false);
        return (Line) requireNonNull(channel.attachment());
    }

    @Override
    public String toString() {
        return name;
    }
}
