package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.WorkListener;
import dev.verbatim.fastpath.wire.Regions;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Opens exactly one message's memory to the peer, for one transfer at a time. Windows do that on a cached registration;
 * without them it takes a registration of its own.
 */
final class RemoteGrant implements WorkListener {
    private static final Set<Access> READ = Access.setOf(Access.REMOTE_READ);
    private static final Set<Access> WRITE = Access.setOf(Access.REMOTE_WRITE);

    private static final Set<Access> OWN_WRITE = Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE);
    private static final Set<Access> UNDER_WINDOWS = Access.setOf(Access.LOCAL_WRITE, Access.BIND_WINDOW);

    /** ConnectX binds no more, and no device says its limit. */
    private static final long MAX_WINDOW_BYTES = 1L << 31;

    private final List<Rail> rails;
    private final Devices devices;
    private final long stripeBytes;
    private final boolean toWrite;
    private final List<MemoryWindow> windows = new ArrayList<>(0);
    private final List<Runnable> bindByRail;
    private @Nullable Registration registration;
    private long offsetInRegion;
    private long length;
    private int railCount;
    private int binds;
    private int invalidations;
    private int completions;

    RemoteGrant(List<Rail> rails, Devices devices, boolean toWrite) {
        this.rails = rails;
        this.devices = devices;
        this.stripeBytes = devices.config.get(Setting.STRIPE_BYTES);
        this.toWrite = toWrite;
        this.bindByRail =
                rails.stream().<Runnable>map(rail -> () -> postBind(rail)).toList();
    }

    /** Returns false if the memory cannot be registered. The rails that it is opened on are those to stripe over. */
    boolean open(MemorySegment memory, long offset, long bytes) {
        length = bytes;
        railCount = bytes > stripeBytes ? rails.size() : 1;
        binds = 0;
        invalidations = 0;
        completions = 0;
        RegistrationCache cache = devices.cache();
        // A system pins pages for writing if windows may be bound to them, so read-only memory cannot have any.
        registration = devices.usesWindows() && bytes <= MAX_WINDOW_BYTES
                ? cache.acquire(memory, offset, bytes, UNDER_WINDOWS)
                : null;
        if (registration == null || !takeWindows()) {
            registration = cache.acquire(memory, offset, bytes, toWrite ? OWN_WRITE : READ);
        }
        if (registration == null) {
            return false;
        }
        offsetInRegion = registration.offsetOf(memory, offset);
        return true;
    }

    int railCount() {
        return railCount;
    }

    /** Binds the windows as the rails allow, and returns whether the peer may be told. */
    boolean bind() {
        while (binds < windows.size() && rails.get(binds).hasRoom()) {
            int index = binds++;
            // Soft-RoCE repeats a bind when it retransmits an earlier request, and the second bind fails the rail.
            rails.get(index).postWhenIdle(bindByRail.get(index));
        }
        return completions >= windows.size();
    }

    /** Replaces a list with what the peer needs on each rail. */
    void describe(Regions regions) {
        regions.begin(railCount, length);
        for (int index = 0; index < railCount; index++) {
            MemoryRegion region = regionOn(rails.get(index));
            int key =
                    windows.isEmpty() ? region.remoteKey() : windows.get(index).remoteKey();
            regions.add(region.address() + offsetInRegion, key);
        }
    }

    /** Takes the peer's access away as the rails allow, and returns whether it is gone. */
    boolean revoke() {
        while (invalidations < windows.size() && rails.get(invalidations).hasRoom()) {
            Rail rail = rails.get(invalidations);
            int key = windows.get(invalidations++).remoteKey();
            rail.post(rail.batch().invalidate(rail.id(this, 0, null), key));
        }
        if (completions < 2 * windows.size()) {
            return false;
        }
        for (int index = 0; index < windows.size(); index++) {
            rails.get(index).hca.releaseWindow(windows.get(index));
        }
        windows.clear();
        release();
        return true;
    }

    /** Destroys the windows. Some devices will not destroy a queue pair that one is bound to. */
    void closeWindows() {
        while (!windows.isEmpty()) {
            windows.removeLast().close();
        }
    }

    /** Gives up the registration, if it has one, once no window is on it. */
    void release() {
        Registration held = registration;
        registration = null;
        if (held != null) {
            held.release();
        }
    }

    @Override
    public void completed(long argument, @Nullable Vbuf buffer) {
        completions++;
    }

    /** Gives up the registration if the device has too few. */
    private boolean takeWindows() {
        try {
            while (windows.size() < railCount) {
                windows.add(rails.get(windows.size()).hca.takeWindow());
            }
            return true;
        } catch (VerbsException noMoreWindows) {
            closeWindows();
            release();
            return false;
        }
    }

    private void postBind(Rail rail) {
        MemoryWindow window = windows.get(rail.index);
        long id = rail.id(this, 0, null);
        rail.post(rail.batch().bind(id, window, regionOn(rail), offsetInRegion, length, toWrite ? WRITE : READ));
    }

    private MemoryRegion regionOn(Rail rail) {
        return requireNonNull(registration).region(rail.hca.index);
    }
}
