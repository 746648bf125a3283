package dev.verbatim.sim.memory;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.door.ForeignMemory;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WindowDriver;
import dev.verbatim.verbs.provider.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The memory side of a protection domain: it issues keys and checks every access. A check that fails returns null or
 * false and leaves its reason in {@link #refusal()}, so that the usual case allocates nothing.
 */
@SuppressWarnings("ReferenceEquality") // Domains have identity.
public final class Protection {
    static final int TAG_BITS = 8;

    /** Takes bytes that are bound for memory. */
    public interface Sink {
        /** Writes them at once. */
        Sink DIRECT = SimRegion::write;

        void write(SimRegion region, long address, byte[] bytes, int position, int count);
    }

    public final HostMemory host;
    public final DeviceProfile profile;
    public final PostedWrites writes;

    private final KeyTable keys;

    private String refusal = "";

    public Protection(HostMemory host, KeyTable keys, DeviceProfile profile, PostedWrites writes) {
        this.profile = profile;
        this.writes = writes;
        this.keys = keys;
        this.host = host;
    }

    public RegionDriver register(MemorySegment memory, Set<Access> rights, Ordering ordering) {
        host.resources().setUp("a memory region");
        keys.ensureRoom();
        AddressSpace.Span span = host.addresses().acquire(memory);
        try {
            host.resources().pinRegion(host.resources().pagesBytes(span.addressOf(memory), memory.byteSize()));
        } catch (VerbsException e) {
            host.addresses().release(span);
            throw e;
        }
        return keys.grants.add(index -> new SimRegion(this, index, newTag(), memory, span, rights, ordering));
    }

    /** Registers a range of another process, which requests name by {@code deviceAddress}. */
    public RegionDriver register(
            ForeignMemory memory, long start, long length, long deviceAddress, Set<Access> rights, Ordering ordering) {
        host.resources().setUp("a memory region");
        keys.ensureRoom();
        host.resources().pinRegion(host.resources().pagesBytes(deviceAddress, length));
        ForeignDma dma = new ForeignDma(memory, start, length);
        return keys.grants.add(index -> new SimRegion(this, index, newTag(), dma, deviceAddress, rights, ordering));
    }

    public WindowDriver createWindow() {
        host.resources().setUp("a memory window");
        keys.ensureRoom();
        return keys.grants.add(index -> new SimWindow(this, index, newTag()));
    }

    private int newTag() {
        return host.scheduler().random.nextInt(1 << TAG_BITS);
    }

    void revoke(Grant grant) {
        keys.grants.remove(grant.index);

        grant.entry.close();
    }

    public String refusal() {
        return refusal;
    }

    public @Nullable SimRegion checkLocal(int key, long address, long length, boolean writing) {
        if (!(keys.grants.get(key >>> TAG_BITS) instanceof SimRegion region)) {
            return refuse("lkey", key, "names no region of this device; it may have been deregistered");
        }
        if (region.localKey != key) {
            return refuse("lkey", key, region.remoteKey == key ? "is an rkey; use localKey()" : "names no region");
        }
        return check("lkey", key, region, region, address, length, writing ? Access.LOCAL_WRITE : null);
    }

    public @Nullable SimRegion checkRemote(int key, long address, long length, Access right, int queuePairNumber) {
        Grant grant = keys.grants.get(key >>> TAG_BITS);
        if (grant instanceof SimRegion region && region.remoteKey == key) {
            return check("rkey", key, region, region, address, length, right);
        }
        if (grant instanceof SimRegion region && region.localKey == key) {
            return refuse("rkey", key, "is an lkey; send remoteKey() instead");
        }
        if (!(grant instanceof SimWindow window) || window.remoteKey != key) {
            return refuse("rkey", key, "names nothing on this device; it may be stale, or another device's");
        }
        SimRegion region = window.region;
        if (region == null || window.queuePairNumber != queuePairNumber) {
            return refuse("rkey", key, "names a window that is invalidated, or bound to another queue pair");
        }
        if (region.closed) {
            return refuse("rkey", key, "names a window whose region has been closed");
        }
        if (right == Access.REMOTE_ATOMIC && profile.has(Quirk.NO_ATOMICS_THROUGH_WINDOWS)) {
            return refuse("rkey", key, "names a window, through which this device runs no atomics");
        }
        return check("rkey", key, window, region, address, length, right);
    }

    private @Nullable SimRegion check(
            String kind, int key, Grant grant, SimRegion region, long address, long length, @Nullable Access right) {
        if (grant.domain != this) {
            return refuse(kind, key, "belongs to another protection domain");
        }
        if (!grant.covers(address, length)) {
            return refuse(grant.describeOverrun(address, length) + " " + kind, key, "");
        }
        if (right != null && !grant.allows(right)) {
            return refuse(kind, key, "lacks " + right);
        }
        if (!region.isMemoryAlive()) {
            region.raise(
                    Hazard.MEMORY_RELEASED,
                    "a request reached the " + region.entry + " after its arena was closed; a real"
                            + " device would corrupt whatever is there now, so close regions before their arena");
            return refuse(kind, key, "names memory that was freed while registered; a real device would corrupt it");
        }
        return region;
    }

    private @Nullable SimRegion refuse(String kind, int key, String why) {
        refusal = (kind + " 0x" + Integer.toHexString(key) + " " + why).strip();
        return null;
    }

    public @Nullable SimRegion checkBuffer(WorkRequest request, int buffer, boolean writing) {
        return checkLocal(request.localKey(buffer), request.address(buffer), request.length(buffer), writing);
    }

    public boolean checkBuffers(WorkRequest request, boolean writing) {
        for (int buffer = 0; buffer < request.bufferCount(); buffer++) {
            if (checkBuffer(request, buffer, writing) == null) {
                return false;
            }
        }
        return true;
    }

    /** Copies an array's first bytes into a request's buffers through a sink, or with none out of them, from {@code offset} on. */
    public boolean transfer(WorkRequest request, long offset, byte[] bytes, int count, @Nullable Sink sink) {
        if (request.bufferCount() == 1 && count > 0) {
            return transferPart(request, 0, offset, bytes, 0, count, sink);
        }
        long skip = offset;
        int position = 0;
        for (int buffer = 0; position < count; buffer++) {
            int length = request.length(buffer);
            if (skip >= length) {
                skip -= length;
                continue;
            }
            int part = (int) Math.min(length - skip, count - position);
            if (!transferPart(request, buffer, skip, bytes, position, part, sink)) {
                return false;
            }
            position += part;
            skip = 0;
        }
        return true;
    }

    private boolean transferPart(
            WorkRequest request, int buffer, long offset, byte[] bytes, int position, int count, @Nullable Sink sink) {
        SimRegion region = checkBuffer(request, buffer, sink != null);
        if (region == null) {
            return false;
        }
        if (sink != null) {
            sink.write(region, request.address(buffer) + offset, bytes, position, count);
        } else {
            region.read(request.address(buffer) + offset, bytes, position, count);
        }
        return true;
    }

    public boolean bind(SendRequest request, int queuePairNumber, BoundWindows bound) {
        String problem = ((SimWindow) requireNonNull(request.window)).bind(request, queuePairNumber, bound);
        if (problem != null) {
            refusal = problem;
        }
        return problem == null;
    }

    public boolean invalidate(int key, int queuePairNumber) {
        if (keys.grants.get(key >>> TAG_BITS) instanceof SimWindow window
                && window.remoteKey == key
                && window.domain == this
                && (window.region == null || window.queuePairNumber == queuePairNumber)) {
            window.unbind();
            return true;
        }
        refuse("rkey", key, "cannot be invalidated: it names no window of this queue pair");
        return false;
    }
}
