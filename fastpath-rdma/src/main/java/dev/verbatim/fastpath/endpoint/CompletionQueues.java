package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.VerbsException;
import java.util.Arrays;

/** An HCA's completion queues. One serves many rails; another is added before it could overrun. */
final class CompletionQueues {
    /** ConnectX rounds a depth up to a power of two less one, and pins 64 bytes for each entry. */
    private static final int FIRST_DEPTH = (8 << 10) - 1;

    private static final int LATER_DEPTH = (32 << 10) - 1;

    final CompletionChannel channel;
    CompletionQueue[] queues = {};

    private final Device device;
    private final int sharedCompletions;
    private final long mostRails;

    /** How much of each queue's depth is not yet promised to rails. */
    private int[] free = {};

    CompletionQueues(Device device, int sharedCompletions, long mostRails) {
        this.mostRails = mostRails;
        this.device = device;
        this.sharedCompletions = sharedCompletions;
        this.channel = device.createCompletionChannel();
    }

    /** Sets aside room for a rail's completions, until the closer runs. */
    CompletionQueue lease(int completions, Closer closer) {
        int index = 0;
        while (index < queues.length && free[index] < completions) {
            index++;
        }
        if (index == queues.length) {
            add(completions);
        }
        free[index] -= completions;
        closer.add(index, leased -> free[leased] += completions);
        return queues[index];
    }

    boolean includes(Object subject) {
        return Arrays.stream(queues).anyMatch(subject::equals);
    }

    void close() {
        Closer closer = new Closer();
        closer.add(channel, CompletionChannel::close);
        Arrays.stream(queues).forEach(queue -> closer.add(queue, CompletionQueue::close));
        closer.close();
    }

    private void add(int completions) {
        int count = queues.length;
        int needed = sharedCompletions + completions;
        long roomy = Math.max(count == 0 ? FIRST_DEPTH : LATER_DEPTH, needed + needed / 2);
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
        queues = Arrays.copyOf(queues, count + 1);
        free = Arrays.copyOf(free, count + 1);
        queues[count] = queue;
        free[count] = depth - sharedCompletions;
    }
}
