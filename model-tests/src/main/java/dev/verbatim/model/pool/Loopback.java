package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One HCA's protection domain, with two connected queue pairs that move bytes to and from a landing buffer. A transfer
 * returns false if damage has broken it, and the next one connects afresh. Without new damage, it must succeed.
 */
final class Loopback implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST_OUTAGE = Duration.ofSeconds(5);
    private static final byte UNTOUCHED = 0x77;

    /** No vbuf has it, since no pool has that many slots. */
    private static final long OWN_ID = -1;

    private record Link(CompletionQueue completions, MemoryRegion landing, QueuePair near, QueuePair far) {}

    final ProtectionDomain domain;

    private final Machine machine;
    private final Device device;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private @Nullable Link link;
    private long damageExcused;

    Loopback(Machine machine, Device device) {
        this.machine = machine;
        this.device = device;
        domain = requireNonNull(persevere(device::createProtectionDomain));
    }

    /** Repeats a set-up that damage has made fail. Returns null if the device is dead. */
    <T> @Nullable T persevere(Supplier<T> setUp) {
        while (true) {
            try {
                return setUp.get();
            } catch (VerbsException failure) {
                if (failure.reason() == Reason.DEVICE_FAILED && machine.hasStruck(Fault.DEVICE_ERROR)) {
                    return null;
                }
                excuse(failure);
            }
        }
    }

    /** Returns a queue pair for a post that must be refused, or null if the device is dead. */
    @Nullable
    QueuePair queuePair() {
        Link open = link();
        return open == null ? null : open.near;
    }

    /** Expects a post to SEND the content. */
    boolean send(long id, Predicate<QueuePair> post, MemorySegment content) {
        return transfer(open -> {
            machine.landing.fill(UNTOUCHED);
            take(open.far.postReceive(OWN_ID, open.landing, 0, open.landing.length()));
            post(open, post);
            await(open, Map.of(id, Opcode.SEND, OWN_ID, Opcode.RECEIVE), content.byteSize());
            expectLanded(0, content);
        });
    }

    /** Expects a post to WRITE the content to an offset of the region that it is given. */
    boolean write(long id, Function<RemoteRegion, Predicate<QueuePair>> post, long offset, MemorySegment content) {
        return transfer(open -> {
            machine.landing.fill(UNTOUCHED);
            post(open, post.apply(open.landing.remote()));
            await(open, Map.of(id, Opcode.WRITE), 0);
            // Only a completion at the far end says that the processor sees the bytes.
            take(open.far.postReceive(OWN_ID));
            take(open.near.postSend(id, open.landing, 0, 0, SendFlags.SIGNALED));
            await(open, Map.of(id, Opcode.SEND, OWN_ID, Opcode.RECEIVE), 0);
            expectLanded(offset, content);
        });
    }

    /** Expects a post to READ, and offers it the content at an offset of the region that it is given. */
    boolean read(long id, Function<RemoteRegion, Predicate<QueuePair>> post, long offset, MemorySegment content) {
        return transfer(open -> {
            machine.landing.fill(UNTOUCHED).asSlice(offset).copyFrom(content);
            post(open, post.apply(open.landing.remote()));
            await(open, Map.of(id, Opcode.READ), content.byteSize());
        });
    }

    /** Expects a post to be a receive, and sends it the content. */
    boolean receive(long id, Predicate<QueuePair> post, MemorySegment content) {
        return transfer(open -> {
            machine.landing.copyFrom(content);
            post(open, post);
            take(open.far.postSend(OWN_ID, open.landing, 0, content.byteSize(), SendFlags.SIGNALED));
            await(open, Map.of(id, Opcode.RECEIVE, OWN_ID, Opcode.SEND), content.byteSize());
        });
    }

    /** Binds a new window to a region, so that it cannot be closed. Returns null if there are none, or after damage. */
    @Nullable
    MemoryWindow bind(MemoryRegion region) {
        MemoryWindow window = device.supports(Capability.MEMORY_WINDOWS) ? persevere(domain::createWindow) : null;
        if (window == null
                || transfer(open -> {
                    SendBatch bind =
                            domain.newSendBatch(1).bind(0, window, region, 0, 1, Access.setOf(Access.REMOTE_READ));
                    take(open.near.post(bind.flags(SendFlags.SIGNALED)) == 1);
                    await(open, Map.of(0L, Opcode.BIND_WINDOW), 0);
                })) {
            return window;
        }
        window.close();
        return null;
    }

    private boolean transfer(Consumer<Link> transfer) {
        Link open = link();
        if (open == null) {
            return false;
        }
        try {
            transfer.accept(open);
            if (damageExcused > 0) {
                machine.reached.add(PoolOutcome.TRANSFER_AFTER_DAMAGE);
            }
            return true;
        } catch (VerbsException failure) {
            disconnect();
            excuse(failure);
            return false;
        }
    }

    private void post(Link open, Predicate<QueuePair> post) {
        take(post.test(open.near));
        QueuePairCapacity granted = open.near.capacity();
        if (machine.setup.exactQueues()
                && granted.sendDepth() == 1
                && granted.receiveDepth() == 1
                && machine.damage() == 0) {
            expect("a full queue takes a request", post.test(open.near), false);
        }
    }

    private static void take(boolean taken) {
        expect("an empty queue takes a request", taken, true);
    }

    private void await(Link open, Map<Long, Opcode> requests, long bytes) {
        Map<Long, Opcode> left = new HashMap<>(requests);
        CompletionHandler handler = completion -> {
            completion.throwIfFailed();
            Opcode opcode = completion.opcode();
            expect("the request whose " + opcode + " has completed", left.remove(completion.id()), opcode);
            if (opcode.isReceive() || opcode.fetches()) {
                expect("the bytes of a " + opcode, completion.byteCount(), bytes);
            }
        };
        long deadline = machine.realHost.deadlineAfter(TIMEOUT);
        while (!left.isEmpty()) {
            if (open.completions.poll(2, handler) == 0) {
                if (machine.hasStruck(Fault.DEVICE_ERROR)) {
                    // A device that has died without flushing throws here.
                    open.near.state();
                }
                expect("a request ends in time", machine.realHost.tryIdle(deadline), true);
            }
        }
    }

    private void expectLanded(long offset, MemorySegment content) {
        MemorySegment legal = MemorySegment.ofArray(new byte[Machine.MOST_BYTES]);
        legal.fill(UNTOUCHED).asSlice(offset).copyFrom(content);
        expect("the first wrong byte at the far end", machine.landing.mismatch(legal), -1L);
    }

    private void excuse(VerbsException failure) {
        long damage = machine.damage();
        if (damage == damageExcused) {
            throw new AssertionError("a device failed with no damage to explain it: " + failure, failure);
        }
        damageExcused = damage;
        machine.realHost.sleep(LONGEST_OUTAGE);
    }

    private @Nullable Link link() {
        if (link == null) {
            link = persevere(this::connect);
        }
        return link;
    }

    private Link connect() {
        disconnect();
        CompletionQueue completions = device.createCompletionQueue(4);
        closers.push(completions::close);
        MemoryRegion landing =
                domain.register(machine.landing, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);
        closers.push(landing::close);
        QueuePairSpec spec = QueuePairSpec.reliable(completions).sendDepth(1).receiveDepth(1);
        QueuePair near = domain.createQueuePair(spec);
        closers.push(near::close);
        QueuePair far = domain.createQueuePair(spec);
        closers.push(far::close);
        near.connect(far.address());
        far.connect(near.address());
        return new Link(completions, landing, near, far);
    }

    private void disconnect() {
        link = null;
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    /** The domain refuses to close if the library has left a region in it. */
    @Override
    public void close() {
        disconnect();
        domain.close();
    }
}
