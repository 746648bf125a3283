package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EndpointGroup;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Pin;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;

/** Shared devices, and the memory that the user has exposed or pinned on them. All state is under the devices' lock. */
public final class RdmaGroup implements EndpointGroup {
    private final Devices devices;
    private final Set<Exposed> exposed = new LinkedHashSet<>();

    /** Keeps the group open during a registration, which is too slow for the devices' lock. It is taken first. */
    private final Lock registering;

    private int endpoints;
    private boolean closed;

    public RdmaGroup(Host host, EndpointConfig config) {
        devices = new Devices(requireNonNull(host, "host"), requireNonNull(config, "config"));
        registering = host.newLock();
    }

    @Override
    public Host host() {
        return devices.host;
    }

    @Override
    public EndpointConfig config() {
        return devices.config;
    }

    @Override
    public List<Device> devices() {
        return devices.all();
    }

    @Override
    public Endpoint newEndpoint() {
        return new RdmaEndpoint(this, new Closer());
    }

    @Override
    public ExposedMemory expose(MemorySegment memory, Access... rights) {
        Set<Access> remote = Access.setOf(rights);
        if (remote.isEmpty() || !remote.stream().allMatch(Access::isRemote)) {
            throw new IllegalArgumentException(
                    "expose takes any of REMOTE_READ, REMOTE_WRITE and REMOTE_ATOMIC, not " + remote);
        }
        if (remote.contains(Access.REMOTE_ATOMIC) && memory.address() % Long.BYTES != 0) {
            throw new IllegalArgumentException("memory for atomics must be aligned to 8 bytes");
        }
        Set<Access> all = EnumSet.copyOf(remote);
        if (!remote.equals(Access.setOf(Access.REMOTE_READ))) {
            all.add(Access.LOCAL_WRITE);
        }
        return whileOpen(() -> {
            Exposed result = new Exposed(devices.register(memory, all), remote);
            devices.locked(() -> exposed.add(result));
            return result;
        });
    }

    @Override
    public Pin pin(MemorySegment memory) {
        devices.settle();
        Set<Access> rights = EnumSet.noneOf(Access.class);
        if (!memory.isReadOnly()) {
            rights.add(Access.LOCAL_WRITE);
            if (devices.usesWindows()) {
                rights.add(Access.BIND_WINDOW);
            }
        }
        if (!whileOpen(() -> devices.cache().pin(memory, rights))) {
            throw new VerbsException(
                    memory.isNative() ? VerbsException.Reason.PIN_LIMIT : VerbsException.Reason.BAD_MEMORY,
                    "cannot pin " + memory.byteSize() + " bytes: the memory must be native and not empty, and fit "
                            + Setting.PIN_LIMIT + " and the system's limit (ulimit -l)");
        }
        AtomicBoolean held = new AtomicBoolean(true);
        return () -> {
            if (held.getAndSet(false)) {
                devices.cache().invalidate(memory);
            }
        };
    }

    @Override
    public void close() {
        registering.lock();
        try {
            closeDevices();
        } finally {
            registering.unlock();
        }
    }

    private void closeDevices() {
        devices.locked(() -> {
            if (endpoints > 0) {
                throw new IllegalStateException("close the group's " + endpoints + " endpoints first");
            }
            closed = true;
            Closer closer = new Closer();
            closer.add(devices, Devices::close);
            exposed.forEach(memory -> closer.add(memory, Exposed::close));
            closer.close();
        });
    }

    /** Counts an endpoint until its closer runs. */
    Devices join(Closer closer) {
        devices.locked(() -> {
            checkOpen();
            if (++endpoints > 1) {
                devices.settle();
            }
        });
        return closer.add(devices, _ -> devices.locked(() -> endpoints--));
    }

    private <T> T whileOpen(Supplier<T> registration) {
        registering.lock();
        try {
            devices.locked(this::checkOpen);
            devices.settle();
            return registration.get();
        } finally {
            registering.unlock();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the endpoint group is closed");
        }
    }

    private final class Exposed implements ExposedMemory {
        private final PinnedMemory pinned;
        private final MemorySegment segment;
        private final RemoteMemory handle;

        Exposed(PinnedMemory pinned, Set<Access> rights) {
            this.pinned = pinned;
            this.segment = pinned.segment();
            this.handle = new RemoteMemory(pinned.remotes(), rights);
        }

        @Override
        public MemorySegment segment() {
            return segment;
        }

        @Override
        public RemoteMemory handle() {
            return handle;
        }

        @Override
        public void waive(Hazard hazard) {
            devices.locked(() -> {
                for (int hca = 0; exposed.contains(this) && hca < devices.all().size(); hca++) {
                    pinned.region(hca).waive(hazard);
                }
            });
        }

        @Override
        public void close() {
            devices.locked(() -> {
                pinned.close();
                exposed.remove(this);
            });
        }
    }
}
