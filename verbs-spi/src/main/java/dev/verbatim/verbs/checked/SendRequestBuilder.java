package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.provider.SendRequest;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A request for a send queue being put together. Shortcuts and batches both go through it, and so share its checks. */
final class SendRequestBuilder extends RequestBuilder {
    private static final long UNCHECKED = Long.MAX_VALUE;

    final SendRequest send;

    private long remoteRoom;
    private @Nullable MemorySegment[] inlineSources = {};
    private @Nullable CheckedAddressHandle destination;
    private @Nullable CheckedWindow window;
    private @Nullable CheckedRegion boundRegion;

    SendRequestBuilder(CheckedDomain domain) {
        this(domain, new SendRequest());
    }

    private SendRequestBuilder(CheckedDomain domain, SendRequest send) {
        super(domain, send);
        this.send = send;
    }

    SendRequestBuilder begin(Opcode opcode, long id) {
        begin(id);
        send.opcode = opcode;
        send.flags = SendFlags.UNSIGNALED;
        send.hasImmediate = false;
        send.invalidates = false;
        send.destination = null;
        remoteRoom = UNCHECKED;
        destination = null;
        window = null;
        boundRegion = null;
        return this;
    }

    void target(long address, int key) {
        send.remoteAddress = address;
        send.remoteKey = key;
    }

    void target(RemoteRegion remote, long offset) {
        target(remote.address() + Objects.checkFromIndexSize(offset, 0, remote.length()), remote.key());
        remoteRoom = remote.length() - offset;
    }

    SendRequestBuilder operands(long compareOrAdd, long swap) {
        send.compareOrAdd = compareOrAdd;
        send.swap = swap;
        return this;
    }

    void bind(MemoryWindow givenWindow, MemoryRegion givenRegion, long offset, long length, Set<Access> rights) {
        CheckedWindow checked = Checks.ours(CheckedWindow.class, givenWindow, "window");
        Checks.sameOwner(checked.domain, domain, checked, DOMAIN);
        CheckedRegion region = checkRange(givenRegion, offset, length);
        if (length == 0 || rights.contains(Access.LOCAL_WRITE) || rights.contains(Access.BIND_WINDOW)) {
            throw new IllegalArgumentException("a window covers at least one byte, and takes remote rights only");
        }
        window = checked;
        boundRegion = region;
        send.window = checked.driver;
        send.boundRegion = region.driver;
        send.boundLength = length;
        send.boundRights = CheckedWindow.copyOfRights(rights);
        target(region.address + offset, checked.nextKey());
    }

    @Override
    void addRawBuffer(long address, long length, int localKey) {
        noteSource(null);
        super.addRawBuffer(address, length, localKey);
    }

    void addInline(MemorySegment source, long offset, long length) {
        Objects.checkFromIndexSize(offset, length, source.byteSize());
        flags(SendFlags.INLINE);
        noteSource(source);
        add(null, offset, length, 0);
    }

    private void noteSource(@Nullable MemorySegment source) {
        int index = send.bufferCount();
        if (index >= inlineSources.length) {
            inlineSources = Arrays.copyOf(inlineSources, 2 * index + 1);
        }
        inlineSources[index] = source;
    }

    void immediate(int value) {
        allowedIf(carriesData() && !send.invalidates, "immediate data");
        send.hasImmediate = true;
        send.immediate = value;
    }

    void invalidating(int remoteKey) {
        allowedIf(send.opcode == Opcode.SEND && !send.hasImmediate, "a key to invalidate");
        send.invalidates = true;
        send.remoteKey = remoteKey;
    }

    void to(AddressHandle given, int queuePairNumber, int queueKey) {
        allowedIf(send.opcode == Opcode.SEND, "a destination");
        CheckedAddressHandle handle = Checks.ours(CheckedAddressHandle.class, given, "address handle");
        Checks.sameOwner(handle.domain, domain, handle, DOMAIN);
        Checks.withinLimit("a queue pair number", queuePairNumber, 0, 0xFF_FFFF, domain.device);
        destination = handle;
        send.destination = handle.driver;
        send.destinationNumber = queuePairNumber;
        send.queueKey = queueKey;
    }

    void flags(SendFlags flags) {
        allowedIf(!flags.has(SendFlags.INLINE) || carriesData(), "inline data");
        send.flags = send.flags.and(flags);
    }

    private boolean carriesData() {
        return send.opcode == Opcode.SEND || send.opcode == Opcode.WRITE;
    }

    private void allowedIf(boolean allowed, String what) {
        if (!allowed) {
            throw new IllegalArgumentException(this + " cannot have " + what);
        }
    }

    /** Makes the checks that depend on the queue pair or on the moment, and gathers inline data. */
    void seal(Transport transport, QueuePairCapacity capacity) {
        if (transport != Transport.RC || destination != null) {
            checkTransport(transport);
        }
        if (send.totalBytes() > remoteRoom) {
            throw new IndexOutOfBoundsException(this + " has " + send.totalBytes() + " bytes, but only " + remoteRoom
                    + " are left in the remote region");
        }
        if (send.opcode.isAtomic()) {
            domain.device.require(Capability.ATOMICS);
            allowedIf(send.bufferCount() == 1 && send.totalBytes() == Long.BYTES, "anything but one buffer of 8 bytes");
        } else if (!carriesData() && send.opcode != Opcode.READ) {
            allowedIf(send.bufferCount() == 0, "buffers");
        }
        if (boundRegion != null) {
            boundRegion.ensureUsable();
        }
        if (send.flags.has(SendFlags.INLINE)) {
            checkBuffers(Integer.MAX_VALUE);
            gatherInline(capacity.inlineBytes());
        } else {
            checkBuffers(capacity.sendScatterEntries());
        }
    }

    private void checkTransport(Transport transport) {
        boolean supported = switch (transport) {
            case RC -> true;
            case UC -> !send.opcode.fetches() && !send.invalidates;
            case UD -> send.opcode == Opcode.SEND && !send.invalidates;
        };
        if (!supported) {
            throw new IllegalArgumentException(this + " is not possible on " + transport + "; use RC");
        }
        if ((transport == Transport.UD) != (destination != null)) {
            throw new IllegalArgumentException(this + " must have a destination on UD, and none on RC or UC");
        }
    }

    private void gatherInline(int mostBytes) {
        if (send.totalBytes() > mostBytes) {
            throw new IllegalArgumentException("too much inline data: " + this + " has " + send.totalBytes()
                    + " bytes, but its queue pair was created for " + mostBytes + "; see QueuePairSpec.inlineBytes");
        }
        if (send.inlineData.length < send.totalBytes()) {
            send.inlineData = new byte[mostBytes];
        }
        int position = 0;
        for (int buffer = 0; buffer < send.bufferCount(); buffer++) {
            CheckedRegion region = regionOf(buffer);
            MemorySegment source = region != null ? region.memory : inlineSources[buffer];
            if (source == null) {
                throw new IllegalArgumentException(this + " is inline, so its data cannot come from a raw address");
            }
            long offset = send.address(buffer) - (region != null ? region.address : 0);
            MemorySegment.copy(source, ValueLayout.JAVA_BYTE, offset, send.inlineData, position, send.length(buffer));
            position += send.length(buffer);
        }
    }

    /** Keeps open the handles whose native structures the driver reads during the post. */
    void hold() {
        if (destination != null) {
            destination.lifetime.enter();
        } else if (window != null && boundRegion != null) {
            window.lifetime.enter();
            try {
                boundRegion.lifetime.enter();
            } catch (IllegalStateException closed) {
                window.lifetime.exit();
                throw closed;
            }
        }
    }

    void release(boolean posted) {
        if (destination != null) {
            destination.lifetime.exit();
        } else if (window != null && boundRegion != null) {
            if (posted) {
                window.bindPosted(send);
            }
            boundRegion.lifetime.exit();
            window.lifetime.exit();
        }
    }

    @Override
    public String toString() {
        return "request " + send.id + " (" + send.opcode + ")";
    }
}
