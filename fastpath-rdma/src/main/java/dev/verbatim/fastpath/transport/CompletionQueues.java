package dev.verbatim.fastpath.transport;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;

/** An HCA's completion queues. One serves many rails; another is added before it could overrun. */
final class CompletionQueues {
    /** ConnectX rounds a depth up to a power of two less one, and pins 64 bytes for each entry. */
    private static final int FIRST_DEPTH = (8 << 10) - 1;

    private static final int LATER_DEPTH = (32 << 10) - 1;

    private final Device device;
    private final CompletionChannel channel;
    private final int sharedCompletions;
    private final long mostRails;
    private final List<Lease> queues = new ArrayList<>();

    /** A queue, and how much of its depth is not yet promised to rails. */
    static final class Lease {
        final CompletionQueue queue;
        int free;

        private Lease(CompletionQueue queue, int free) {
            this.queue = queue;
            this.free = free;
        }
    }

    CompletionQueues(Device device, int sharedCompletions, long mostRails) {
        this.mostRails = mostRails;
        this.device = device;
        this.sharedCompletions = sharedCompletions;
        this.channel = device.createCompletionChannel();
    }

    CompletionChannel channel() {
        return channel;
    }

    /** Finds room for a rail's completions. The caller takes it from {@link Lease#free}, and gives it back. */
    Lease withRoomFor(int completions) {
        for (Lease lease : queues) {
            if (lease.free >= completions) {
                return lease;
            }
        }
        int needed = sharedCompletions + completions;
        long roomy = Math.max(queues.isEmpty() ? FIRST_DEPTH : LATER_DEPTH, needed + needed / 2);
        int depth = (int) Math.min(
                Math.min(roomy, sharedCompletions + mostRails * completions),
                device.limits().completionDepth());
        if (depth < needed) {
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES,
                    "a rail needs a completion queue of " + needed + " entries, but the device allows " + depth
                            + "; lower " + Setting.SHARED_RECEIVES_MAX + " or " + Setting.SEND_DEPTH);
        }
        CompletionQueue queue =
                device.createCompletionQueue(CompletionQueueSpec.ofDepth(depth).channel(channel));
        queues.add(new Lease(queue, depth - sharedCompletions));
        return queues.getLast();
    }

    int poll(int limit, CompletionHandler handler) {
        int handled = 0;
        for (int index = 0; index < queues.size(); index++) {
            handled += queues.get(index).queue.poll(limit, handler);
        }
        return handled;
    }

    boolean includes(Object queue) {
        return queues.stream().anyMatch(lease -> lease.queue.equals(queue));
    }

    void arm() {
        for (int index = 0; index < queues.size(); index++) {
            queues.get(index).queue.arm();
        }
    }

    void close() {
        Closer closer = new Closer();
        closer.add(channel, CompletionChannel::close);
        queues.forEach(lease -> closer.add(lease.queue, CompletionQueue::close));
        closer.close();
    }
}
