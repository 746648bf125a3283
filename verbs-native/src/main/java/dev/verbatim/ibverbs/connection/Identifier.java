package dev.verbatim.ibverbs.connection;

import static dev.verbatim.ibverbs.abi.Rdma.RDMA_PS_TCP;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.CmStructs.CmId;
import dev.verbatim.ibverbs.abi.CmStructs.EventChannel;
import dev.verbatim.ibverbs.abi.Library;
import dev.verbatim.ibverbs.abi.Rdma;
import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.abi.Structs.Context;
import dev.verbatim.ibverbs.device.DeviceList;
import dev.verbatim.ibverbs.system.EventDescriptor;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.KernelFiles;
import dev.verbatim.verbs.DevicePort;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An {@code rdma_cm_id} with an event channel of its own, so that it is watched and closed apart from all others. */
final class Identifier {
    private final long channel;
    private final EventDescriptor descriptor;
    private long pointer;

    private Identifier(long channel) {
        this.channel = channel;
        this.descriptor = new EventDescriptor(EventChannel.FD.get(channel));
    }

    /** Creates an identifier and sets it up, or destroys it again if that fails. */
    static Identifier create(Consumer<Identifier> setUp) {
        return withChannel(identifier -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment created = arena.allocate(JAVA_LONG);
                Failures.check(
                        "create a connection",
                        Rdma.CREATE_ID.call(identifier.channel, created.address(), 0, RDMA_PS_TCP));
                identifier.pointer = created.get(JAVA_LONG, 0);
            }
            setUp.accept(identifier);
        });
    }

    /** Moves the identifier of a request off its listener's channel, or destroys it, which rejects the peer. */
    static Identifier adopt(long requested) {
        try {
            return withChannel(identifier -> {
                Failures.check("take a connection request", Rdma.MIGRATE_ID.call(requested, identifier.channel));
                identifier.pointer = requested;
            });
        } catch (RuntimeException failure) {
            Rdma.DESTROY_ID.call(requested);
            throw failure;
        }
    }

    private static Identifier withChannel(Consumer<Identifier> setUp) {
        long channel = openChannel();
        Identifier identifier = null;
        try {
            identifier = new Identifier(channel);
            setUp.accept(identifier);
            return identifier;
        } catch (RuntimeException failure) {
            if (identifier == null) {
                Rdma.DESTROY_EVENT_CHANNEL.call(channel);
            } else {
                identifier.close();
            }
            throw failure;
        }
    }

    private static long openChannel() {
        Failures.requireLoaded(Library.RDMACM);
        Result opened = Rdma.CREATE_EVENT_CHANNEL.call();
        if (opened.value() == 0) {
            // A machine with no device at all deserves that explanation first.
            try (DeviceList devices = DeviceList.query()) {
                var _ = devices.names();
            }
            throw KernelFiles.SYSTEM
                    .checkNode("rdma_cm", "rdma_ucm")
                    .orElseGet(() -> Failures.of("open the connection manager", opened.errno()));
        }
        return opened.value();
    }

    long pointer() {
        return pointer;
    }

    EventDescriptor descriptor() {
        return descriptor;
    }

    /** Returns the device and port that the identifier is bound to. */
    DevicePort devicePort() {
        long device = Context.DEVICE.get(CmId.VERBS.get(pointer));
        return new DevicePort(Structs.Device.NAME.text(device), CmId.PORT_NUM.get(pointer));
    }

    /** Takes and acknowledges the next event, or returns null. */
    @Nullable
    RawEvent poll() {
        if (descriptor.isQuiet()) {
            return null;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment eventOut = arena.allocate(JAVA_LONG);
            if (!EventDescriptor.gaveEvent(Rdma.GET_CM_EVENT.call(channel, eventOut.address()))) {
                return null;
            }
            long event = eventOut.get(JAVA_LONG, 0);
            try {
                return RawEvent.copyOf(event);
            } finally {
                // At once, because destroying or moving the identifier waits for every acknowledgement.
                Rdma.ACK_CM_EVENT.call(event);
            }
        }
    }

    /** Destroys the identifier. The kernel tells the peer, in whatever way suits the stage. */
    void close() {
        if (pointer != 0) {
            // This fails only once the device is gone, and then the kernel has let go of the connection.
            Rdma.DESTROY_ID.call(pointer);
        }
        Rdma.DESTROY_EVENT_CHANNEL.call(channel);
        descriptor.release();
    }
}
