package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.provider.RegionDriver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A memory region. */
final class CheckedRegion implements MemoryRegion {
    final CheckedDomain domain;
    final Lifetime lifetime;
    final RegionDriver driver;
    final MemorySegment memory;
    final long address;
    final long length;
    final int localKey;

    private final MemorySegment.Scope scope;
    private final Set<Access> rights;
    private final RemoteRegion remote;
    private final @Nullable Arena ownArena;

    // The domain until the region is first released, so that one comparison tells a post both that it is open and
    // whose.
    private volatile @Nullable CheckedDomain openIn;

    CheckedRegion(
            CheckedDomain domain,
            MemorySegment memory,
            Set<Access> rights,
            Ordering ordering,
            @Nullable Arena ownArena) {
        domain.device.host.yieldPoint();
        checkRegistrable(memory, rights);
        this.domain = domain;
        this.openIn = domain;
        this.memory = memory;
        this.length = memory.byteSize();
        this.scope = memory.scope();
        this.rights = rights;
        this.ownArena = ownArena;
        this.lifetime = new Lifetime("memory region of " + memory.byteSize() + " bytes");
        this.driver = lifetime.create(
                () -> switch (ordering) {
                    case STRICT -> domain.driver.register(memory, rights);
                    case RELAXED -> domain.driver.registerRelaxed(memory, rights);
                },
                domain.lifetime);
        this.address = driver.address();
        this.localKey = driver.localKey();
        this.remote = new RemoteRegion(address, memory.byteSize(), driver.remoteKey());
        // A device may write to the memory even if the program has dropped the region.
        lifetime.retain(this);
    }

    private static void checkRegistrable(MemorySegment memory, Set<Access> rights) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException(
                    "memory on the Java heap moves and cannot be registered; allocate it from an Arena");
        }
        if (!memory.scope().isAlive()) {
            throw new IllegalStateException("the memory cannot be registered: its arena is closed");
        }
        if (!memory.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the memory is confined to another thread, which must register it");
        }
        boolean writable = rights.contains(Access.LOCAL_WRITE);
        if (!writable && (rights.contains(Access.REMOTE_WRITE) || rights.contains(Access.REMOTE_ATOMIC))) {
            throw new IllegalArgumentException("REMOTE_WRITE and REMOTE_ATOMIC need LOCAL_WRITE too");
        }
        if (writable && memory.isReadOnly()) {
            throw new IllegalArgumentException("a read-only segment cannot be registered with LOCAL_WRITE");
        }
    }

    /** Returns true only if a queue of the given domain may be handed this range now, as one buffer that is not empty. */
    @SuppressWarnings("ReferenceEquality") // Domains have identity.
    boolean isSoundBuffer(CheckedDomain user, long offset, long bytes, int mostBytes) {
        return openIn == user
                && scope.isAlive()
                && bytes > 0
                && bytes <= mostBytes
                && Checks.fits(offset, bytes, length);
    }

    /** Checks that a request may name this region now. */
    void ensureUsable() {
        lifetime.ensureOpen();
        if (!scope.isAlive()) {
            throw new IllegalStateException(
                    "the memory of a " + this + " was freed while registered; close regions before their arena");
        }
    }

    @Override
    public ProtectionDomain domain() {
        return domain;
    }

    @Override
    public MemorySegment segment() {
        lifetime.ensureOpen();
        return memory;
    }

    @Override
    public long address() {
        lifetime.ensureOpen();
        return address;
    }

    @Override
    public long length() {
        return remote().length();
    }

    @Override
    public Set<Access> rights() {
        lifetime.ensureOpen();
        return rights;
    }

    @Override
    public int localKey() {
        lifetime.ensureOpen();
        return localKey;
    }

    @Override
    public int remoteKey() {
        return remote().key();
    }

    @Override
    public RemoteRegion remote() {
        lifetime.ensureOpen();
        return remote;
    }

    @Override
    public void waive(Hazard hazard) {
        lifetime.enter();
        try {
            driver.waive(requireNonNull(hazard, "hazard"));
        } finally {
            lifetime.exit();
        }
    }

    @Override
    public void close() {
        domain.device.host.yieldPoint();
        lifetime.close(this::release);
        // Apart from the release, which must not be run again if a pending I/O call still holds the arena open.
        if (ownArena != null) {
            synchronized (this) {
                if (scope.isAlive()) {
                    ownArena.close();
                }
            }
        }
    }

    private void release() {
        openIn = null;
        driver.close();
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
