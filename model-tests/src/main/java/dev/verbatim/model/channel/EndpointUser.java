package dev.verbatim.model.channel;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.model.chain.Expectations;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The user of one real endpoint: it owns the memory, and routes events to the users of the channels. */
final class EndpointUser implements EventHandler {
    private static final Size REPLY_SIZE = new Size(Size.Anchor.ZERO, 12);

    final Endpoint endpoint;
    final Arena arena;

    // Each side has its own, as the two sometimes run on threads of their own.
    final Set<ChannelOutcome> reached = EnumSet.noneOf(ChannelOutcome.class);

    /** Channels that have opened and have no user yet. */
    final Deque<Channel> opened = new ArrayDeque<>();

    private int lastTag;
    private int toRetain;
    private boolean replying;

    EndpointUser(Endpoint endpoint, int firstTag) {
        this.endpoint = endpoint;
        this.arena = endpoint.host().openArena();
        this.lastTag = firstTag;
        endpoint.setLanding((_, tag, length) -> switch (tag % 5) {
            case 0 -> arena.allocate(length + 3);
            case 1 -> MemorySegment.ofArray(new byte[(int) length]);
            default -> null;
        });
    }

    int nextTag() {
        return ++lastTag;
    }

    void reach(ChannelOutcome outcome) {
        reached.add(outcome);
    }

    UserMemory lend(MemoryKind kind, byte[] contents) {
        return new UserMemory(kind, contents, endpoint.host(), arena);
    }

    int poll(ChannelAction.Poll poll) {
        toRetain = poll.retained();
        replying = poll.replying();
        int work = endpoint.poll(poll.limit(), this);
        toRetain = 0;
        replying = false;
        return work;
    }

    /** Notes the paths that the counters show to have been taken. */
    void notePaths(ChannelUser user) {
        noteIf(user.count(Counter.SEND_MESSAGES) > 0, ChannelOutcome.BY_SEND);
        noteIf(user.count(Counter.GET_MESSAGES) > 0, ChannelOutcome.BY_GET);
        noteIf(user.count(Counter.PUT_MESSAGES) > 0, ChannelOutcome.BY_PUT);
        noteIf(user.count(Counter.COPY_MESSAGES) > 0, ChannelOutcome.BY_COPY);
        noteIf(user.count(Counter.COALESCED_MESSAGES) > 0, ChannelOutcome.COALESCED);
        noteIf(user.count(Counter.PARKED_PACKETS) > 0, ChannelOutcome.PARKED);
        noteIf(user.count(Counter.CREDIT_STALLS) > 0, ChannelOutcome.CREDIT_STALL);
        noteIf(user.count(Counter.CREDIT_PACKETS) > 0, ChannelOutcome.CREDIT_PACKET);
        noteIf(user.count(Counter.RAILS) > 1, ChannelOutcome.SEVERAL_RAILS);
        if (user.peer().count(Counter.RING_MESSAGES) > 0) {
            noteIf(user.count(Counter.RING_MODE) == 1, ChannelOutcome.BY_RING_WITH_FLAGS);
            noteIf(user.count(Counter.RING_MODE) == 2, ChannelOutcome.BY_RING_WITH_IMMEDIATES);
        }
    }

    void noteIf(boolean happened, ChannelOutcome outcome) {
        if (happened) {
            reach(outcome);
        }
    }

    @Override
    public void onMessage(Message message) {
        ChannelUser user = userOf(message.channel());
        user.onMessage(message, (toRetain & 1) != 0);
        toRetain >>= 1;
        if (replying) {
            long before = user.model.sent;
            user.trySend(REPLY_SIZE, MemoryKind.ARRAY);
            noteIf(user.model.sent > before, ChannelOutcome.SENT_FROM_HANDLER);
        }
    }

    @Override
    public void onAccepted(Channel channel) {
        opened.add(channel);
    }

    @Override
    public void onConnected(Channel channel) {
        opened.add(channel);
    }

    @Override
    public void onWritable(Channel channel) {
        userOf(channel).model.owedWritable = false;
    }

    @Override
    public void onSendComplete(Channel channel, long id) {
        userOf(channel).onSendComplete(id);
    }

    @Override
    public void onAccessComplete(Channel channel, long id, long fetched) {
        userOf(channel).onAccessComplete(id, fetched);
    }

    @Override
    public void onOperationFailed(Channel channel, long id, ChannelException cause) {
        userOf(channel).onOperationFailed(id, cause);
    }

    @Override
    public void onClosed(Channel channel, @Nullable ChannelException cause) {
        if (channel.attachment() == null) {
            throw new AssertionError("a channel did not open, though the model allows no other outcome", cause);
        }
        userOf(channel).onClosed(cause);
    }

    private static ChannelUser userOf(Channel channel) {
        ChannelUser user = (ChannelUser) requireNonNull(channel.attachment());
        Expectations.expect(user.model.end + " has an event after its last", user.model.over, false);
        return user;
    }
}
