package dev.verbatim.fastpath;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers requests. Those that must wait are retained, which holds their client back, and leaves its end to be seen. */
final class Replier implements EventHandler {
    private final Function<Message, MemorySegment> answer;
    private final Map<Channel, Backlog> behind = new HashMap<>();

    /** The reply is that to the first request. */
    private static final class Backlog {
        final ArrayDeque<RetainedMessage> requests = new ArrayDeque<>();

        @Nullable
        MemorySegment reply;

        boolean pending;
    }

    Replier(Function<Message, MemorySegment> answer) {
        this.answer = answer;
    }

    @Override
    public void onMessage(Message request) {
        Backlog backlog = behind.computeIfAbsent(request.channel(), _ -> new Backlog());
        backlog.requests.add(request.retain());
        if (backlog.requests.size() == 1) {
            serve(request.channel());
        }
    }

    @Override
    public void onWritable(Channel channel) {
        serve(channel);
    }

    @Override
    public void onSendComplete(Channel channel, long id) {
        Backlog backlog = behind.get(channel);
        if (backlog != null && backlog.pending) {
            finish(backlog);
            serve(channel);
        }
    }

    private void serve(Channel channel) {
        Backlog backlog = behind.get(channel);
        while (backlog != null && !backlog.pending && !backlog.requests.isEmpty() && channel.isOpen()) {
            RetainedMessage request = backlog.requests.element();
            try {
                MemorySegment reply = backlog.reply != null ? backlog.reply : answer.apply(request);
                backlog.reply = reply;
                SendResult result = channel.trySend(request.tag(), reply);
                backlog.pending = result == SendResult.PENDING;
                if (result != SendResult.SENT) {
                    return;
                }
            } catch (RuntimeException failure) {
                if (!(failure instanceof ChannelException) || channel.isOpen()) {
                    finish(backlog);
                    channel.abort();
                    throw failure;
                }
            }
            finish(backlog);
        }
        // Nothing can be sent any more, and a channel does not end while its requests are held.
        while (backlog != null && !backlog.pending && !backlog.requests.isEmpty()) {
            finish(backlog);
        }
    }

    private static void finish(Backlog backlog) {
        backlog.requests.remove().close();
        backlog.reply = null;
        backlog.pending = false;
    }

    @Override
    public void onOperationFailed(Channel channel, long id, ChannelException cause) {}

    @Override
    public void onClosed(Channel channel, @Nullable ChannelException cause) {
        Backlog backlog = behind.remove(channel);
        if (backlog != null) {
            backlog.requests.forEach(RetainedMessage::close);
        }
        EventHandler.super.onClosed(channel, cause);
    }
}
