package dev.verbatim.ibverbs.connection;

import static dev.verbatim.ibverbs.abi.Rdma.RDMA_PS_TCP;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.ibverbs.abi.CmStructs.CmId;
import dev.verbatim.ibverbs.abi.Rdma;
import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.abi.Structs.Context;
import dev.verbatim.ibverbs.system.EventDescriptor;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.DevicePort;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An {@code rdma_cm_id} with an event channel of its own, so that it is watched and closed apart from all others. That of a
 * request stays on its listener's channel until it is accepted, so that hearing and rejecting a peer take no descriptor.
 */
final class Identifier {
    private final long pointer;
    private CmChannel channel;
    private boolean ownsChannel;

    private Identifier(long pointer, CmChannel channel, boolean ownsChannel) {
        this.pointer = pointer;
        this.channel = channel;
        this.ownsChannel = ownsChannel;
    }

    /** Creates an identifier and makes something of it, or destroys it again if that fails. */
    static <T> T create(Function<Identifier, T> setUp) {
        CmChannel channel = CmChannel.open();
        Identifier identifier;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment created = arena.allocate(JAVA_LONG);
            Failures.check(
                    "create a connection", Rdma.CREATE_ID.call(channel.pointer, created.address(), 0, RDMA_PS_TCP));
            identifier = new Identifier(created.get(JAVA_LONG, 0), channel, true);
        } catch (RuntimeException failure) {
            channel.release();
            throw failure;
        }
        try {
            return setUp.apply(identifier);
        } catch (RuntimeException failure) {
            identifier.close();
            throw failure;
        }
    }

    /** Takes charge of the identifier of a request that this one has heard. */
    Identifier adopt(RawEvent request) {
        return new Identifier(request.identifier(), channel.hold(), false);
    }

    /** Leaves the listener's channel, or throws and changes nothing. */
    void moveToOwnChannel() {
        if (ownsChannel) {
            return;
        }
        CmChannel own = CmChannel.open();
        try {
            Failures.check("take a connection request", Rdma.MIGRATE_ID.call(pointer, own.pointer));
        } catch (RuntimeException failure) {
            own.release();
            throw failure;
        }
        channel.release();
        channel = own;
        ownsChannel = true;
    }

    long pointer() {
        return pointer;
    }

    EventDescriptor descriptor() {
        if (!ownsChannel) {
            throw new IllegalStateException("a request has no events of its own until it is accepted");
        }
        return channel.descriptor;
    }

    /** Returns false if librdmacm could not tell the device, as when that has just been removed. */
    boolean hasDevice() {
        return CmId.VERBS.get(pointer) != 0;
    }

    /** Returns the device and port that the identifier is bound to. */
    DevicePort devicePort() {
        long device = Context.DEVICE.get(CmId.VERBS.get(pointer));
        return new DevicePort(Structs.Device.NAME.text(device), CmId.PORT_NUM.get(pointer));
    }

    /** Takes and acknowledges the next event, or returns null. */
    @Nullable
    RawEvent poll() {
        if (descriptor().isQuiet()) {
            return null;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment eventOut = arena.allocate(JAVA_LONG);
            if (!EventDescriptor.gaveEvent(Rdma.GET_CM_EVENT.call(channel.pointer, eventOut.address()))) {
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
        // This fails only once the device is gone, and then the kernel has let go of the connection.
        Rdma.DESTROY_ID.call(pointer);
        channel.release();
    }
}
