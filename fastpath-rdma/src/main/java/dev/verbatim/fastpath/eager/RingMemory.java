package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The memory of an endpoint's rings and mirrors, which a retained message or an open claim may keep past its channel. */
public final class RingMemory {
    private final Devices devices;
    private final Set<PinnedMemory> allocated = new LinkedHashSet<>();

    public RingMemory(Devices devices) {
        this.devices = devices;
    }

    /** Returns zeroed memory on every HCA, at the expense of idle registrations if need be; null if there is no room. */
    public @Nullable PinnedMemory tryAllocate(long bytes, Set<Access> rights) {
        PinnedMemory memory = pin(bytes, rights);
        if (memory == null && devices.cache().evictIdle() > 0) {
            memory = pin(bytes, rights);
        }
        if (memory != null) {
            allocated.add(memory);
        }
        return memory;
    }

    public void free(PinnedMemory memory) {
        allocated.remove(memory);
        memory.close();
    }

    public void close() {
        Closer closer = new Closer();
        allocated.forEach(memory -> closer.add(memory, PinnedMemory::close));
        allocated.clear();
        closer.close();
    }

    private @Nullable PinnedMemory pin(long bytes, Set<Access> rights) {
        return PinnedMemory.tryAllocate(
                devices.host, devices.domains(), bytes, rights, devices.allocator(), devices.budget);
    }
}
