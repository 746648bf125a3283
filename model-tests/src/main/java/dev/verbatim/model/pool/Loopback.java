package dev.verbatim.model.pool;

import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/** One HCA's protection domain, with two connected queue pairs that carry a vbuf's content to a landing buffer. */
final class Loopback implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** No vbuf has it, since no pool has that many slots. */
    private static final long LANDING_ID = -1;

    private final Device device;
    private final ProtectionDomain domain;
    private final CompletionQueue completions;
    private final MemoryRegion landing;
    private final QueuePair sender;
    private final QueuePair receiver;

    Loopback(Device device, long landingBytes) {
        this.device = device;
        domain = device.createProtectionDomain();
        completions = device.createCompletionQueue(4);
        landing = domain.allocate(landingBytes, Access.LOCAL_WRITE);
        sender = domain.createQueuePair(
                QueuePairSpec.reliable(completions).sendDepth(1).receiveDepth(1));
        receiver = domain.createQueuePair(
                QueuePairSpec.reliable(completions).sendDepth(1).receiveDepth(1));
        sender.connect(receiver.address());
        receiver.connect(sender.address());
    }

    ProtectionDomain domain() {
        return domain;
    }

    /** Sends a vbuf, and returns what arrived. The send's completion goes to a handler. */
    byte[] carry(Vbuf vbuf, LongConsumer sentId) {
        return carry(() -> vbuf.post(sender, SendFlags.SIGNALED), sentId);
    }

    /** Sends part of a region, and returns what arrived. */
    byte[] carry(MemoryRegion region, long offset, long length) {
        return carry(() -> sender.postSend(0, region, offset, length, SendFlags.SIGNALED), _ -> {});
    }

    private byte[] carry(BooleanSupplier post, LongConsumer sentId) {
        if (!receiver.postReceive(LANDING_ID, landing, 0, landing.length()) || !post.getAsBoolean()) {
            throw new AssertionError("an empty queue refused a request");
        }
        long[] arrivedBytes = {0};
        CompletionHandler handler = completion -> {
            completion.throwIfFailed();
            if (completion.id() == LANDING_ID) {
                arrivedBytes[0] = completion.byteCount();
            } else {
                sentId.accept(completion.id());
            }
        };
        long deadline = device.host().deadlineAfter(TIMEOUT);
        int done = 0;
        while ((done += completions.poll(2, handler)) < 2) {
            device.host().idle(deadline);
        }
        return landing.segment().asSlice(0, arrivedBytes[0]).toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public void close() {
        sender.close();
        receiver.close();
        landing.close();
        completions.close();
        domain.close();
    }
}
