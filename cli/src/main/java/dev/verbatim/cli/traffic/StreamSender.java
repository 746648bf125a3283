package dev.verbatim.cli.traffic;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.SendResult;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** Sends as fast as the channel takes messages, with several large ones under way at once. */
final class StreamSender implements EventHandler {
    private static final long BYTES_UNDER_WAY = 16 << 20;
    private static final int MOST_SOURCES = 8;

    private final Pair pair;
    private final int count;
    private final Payloads payloads;
    private final List<MemorySegment> sources;
    private final BitSet lent = new BitSet();
    private boolean writable;

    StreamSender(Pair pair, Plan plan, Payloads payloads) {
        this.pair = pair;
        this.count = plan.count();
        this.payloads = payloads;
        this.sources = Stream.generate(() -> pair.arena().allocate(plan.size(), Long.BYTES))
                .limit(Math.clamp(BYTES_UNDER_WAY / Math.max(1, plan.size()), 1, MOST_SOURCES))
                .toList();
    }

    void run() {
        // The receiver's result may overtake the last completion, and is not for this handler.
        pair.channel().pause();
        for (int number = 0; number < count; number++) {
            if (lent.cardinality() == sources.size()) {
                pair.pollUntil(() -> lent.cardinality() < sources.size(), this);
            }
            send(number, lent.nextClearBit(0));
        }
        pair.pollUntil(lent::isEmpty, this);
        pair.channel().resume();
    }

    private void send(int number, int slot) {
        payloads.fill(sources.get(slot), 1, number);
        SendResult result;
        while ((result = pair.channel().trySend(number, sources.get(slot), slot)) == SendResult.BUSY) {
            writable = false;
            pair.pollUntil(() -> writable, this);
        }
        lent.set(slot, result == SendResult.PENDING);
    }

    @Override
    public void onMessage(Message message) {
        throw new IllegalStateException("a paused channel delivered a message");
    }

    @Override
    public void onWritable(Channel channel) {
        writable = true;
    }

    @Override
    public void onSendComplete(Channel channel, long slot) {
        lent.clear((int) slot);
    }

    @Override
    public void onOperationFailed(Channel channel, long slot, ChannelException cause) {
        throw cause;
    }
}
