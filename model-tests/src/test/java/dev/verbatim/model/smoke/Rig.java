package dev.verbatim.model.smoke;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.Verbs;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A host with one open device and one completion queue, and whatever a test creates on them, closed in reverse. */
public final class Rig implements AutoCloseable {
    /** Generous, because Soft-RoCE runs on an emulated processor. */
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private final Map<Long, Done> unclaimed = new HashMap<>();

    public final Host host = own(Verbs.open());
    public final Device device = own(host.openDevice());
    public final ProtectionDomain domain = own(device.createProtectionDomain());
    public final CompletionQueue completions = own(device.createCompletionQueue(256));

    /** What a completion said; a field that it does not define is 0 or null. */
    public record Done(CompletionStatus status, Opcode opcode, long byteCount, int immediate) {
        static Done of(Completion completion) {
            if (!completion.succeeded()) {
                return new Done(completion.status(), null, 0, 0);
            }
            Opcode opcode = completion.opcode();
            return new Done(
                    completion.status(),
                    opcode,
                    opcode.isReceive() ? completion.byteCount() : 0,
                    completion.hasImmediate() ? completion.immediate() : 0);
        }
    }

    public <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Returns 8 KiB with every right. */
    public MemoryRegion region() {
        return own(domain.allocate(8192, Access.values()));
    }

    public QueuePair queuePair(Transport transport) {
        return queuePair(QueuePairSpec.of(transport, completions));
    }

    public QueuePair queuePair(QueuePairSpec spec) {
        return own(domain.createQueuePair(spec));
    }

    public static void connect(QueuePair first, QueuePair second) {
        first.connect(second.address());
        second.connect(first.address());
    }

    public long deadline() {
        return host.deadlineAfter(PATIENCE);
    }

    public void until(BooleanSupplier condition) {
        long deadline = deadline();
        while (!condition.getAsBoolean()) {
            host.idle(deadline);
        }
    }

    /** Waits for the completion of one request, keeping others for later. */
    public Done completion(long id) {
        until(() -> {
            completions.poll(16, completion -> unclaimed.put(completion.id(), Done.of(completion)));
            return unclaimed.containsKey(id);
        });
        return unclaimed.remove(id);
    }

    public Done success(long id) {
        Done done = completion(id);
        assertThat(done.status()).as("request %d", id).isEqualTo(CompletionStatus.SUCCESS);
        return done;
    }

    @Override
    public void close() {
        while (!owned.isEmpty()) {
            try {
                owned.pop().close();
            } catch (Exception failure) {
                throw new AssertionError("a resource did not close", failure);
            }
        }
    }
}
