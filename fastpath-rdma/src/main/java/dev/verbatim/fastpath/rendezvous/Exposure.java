package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.device.Devices;
import dev.verbatim.fastpath.link.Link;
import dev.verbatim.fastpath.rail.Rail;
import dev.verbatim.fastpath.rail.WorkListener;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Opens exactly one message's memory to the peer, for one transfer. Windows do that on a cached registration; without
 * them it takes a registration of its own.
 */
final class Exposure implements WorkListener {
    private static final Set<Access> READ = Access.setOf(Access.REMOTE_READ);
    private static final Set<Access> WRITE = Access.setOf(Access.REMOTE_WRITE);
    private static final Set<Access> OWN_WRITE = Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE);
    private static final Set<Access> UNDER_WINDOWS = Access.setOf(Access.LOCAL_WRITE, Access.BIND_WINDOW);

    private final List<Rail> rails;
    private final MemorySegment memory;
    private final Set<Access> rights;
    private final Registration registration;
    private final List<MemoryWindow> windows;
    private int binds;
    private int invalidations;
    private int completions;
    private boolean released;

    private Exposure(
            List<Rail> rails,
            MemorySegment memory,
            Set<Access> rights,
            Registration registration,
            List<MemoryWindow> windows) {
        this.rails = rails;
        this.memory = memory;
        this.rights = rights;
        this.registration = registration;
        this.windows = windows;
    }

    /** Returns null if the memory cannot be registered. The rails that it is opened on are those to stripe over. */
    static @Nullable Exposure open(Link link, MemorySegment memory, boolean toWrite) {
        Devices devices = link.resources().devices();
        RegistrationCache cache = devices.cache();
        boolean striped = memory.byteSize() > devices.config().get(Setting.STRIPE_BYTES);
        List<Rail> rails = striped ? link.rails() : link.rails().subList(0, 1);
        Set<Access> rights = toWrite ? WRITE : READ;
        // A system pins pages for writing if windows may be bound to them, so read-only memory cannot have any.
        Registration under = devices.usesWindows() ? cache.acquire(memory, UNDER_WINDOWS) : null;
        if (under != null) {
            List<MemoryWindow> windows = new ArrayList<>();
            try {
                rails.forEach(rail -> windows.add(rail.adapter().takeWindow()));
                return new Exposure(rails, memory, rights, under, windows);
            } catch (VerbsException noMoreWindows) {
                windows.forEach(MemoryWindow::close);
                under.release();
            }
        }
        Registration own = cache.acquire(memory, toWrite ? OWN_WRITE : READ);
        return own == null ? null : new Exposure(rails, memory, rights, own, new ArrayList<>());
    }

    int railCount() {
        return rails.size();
    }

    /** Binds the windows as the rails allow, and returns whether the peer may be told. */
    boolean bind() {
        while (binds < windows.size() && rails.get(binds).hasRoom()) {
            Rail rail = rails.get(binds);
            MemoryWindow window = windows.get(binds++);
            // Soft-RoCE repeats a bind when it retransmits an earlier request, and the second bind fails the rail.
            rail.postWhenIdle(() -> rail.post(rail.batch()
                    .bind(
                            rail.id(this, 0, null),
                            window,
                            registration.region(rail.hca()),
                            registration.offsetOf(memory, 0),
                            memory.byteSize(),
                            rights)));
        }
        return completions >= windows.size();
    }

    /** Returns what the peer needs on each rail. */
    List<RemoteRegion> regions() {
        if (!windows.isEmpty()) {
            return windows.stream().map(MemoryWindow::remote).toList();
        }
        return rails.stream()
                .map(rail -> registration.region(rail.hca()).remote())
                .toList();
    }

    /** Takes the peer's access away as the rails allow, and returns whether it is gone. */
    boolean revoke() {
        while (invalidations < windows.size() && rails.get(invalidations).hasRoom()) {
            Rail rail = rails.get(invalidations);
            int key = windows.get(invalidations++).remote().key();
            rail.post(rail.batch().invalidate(rail.id(this, 0, null), key));
        }
        if (completions < 2 * windows.size()) {
            return false;
        }
        for (int index = 0; index < windows.size(); index++) {
            rails.get(index).adapter().releaseWindow(windows.get(index));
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

    /** Gives up the registration, once no window is on it. */
    void release() {
        if (!released) {
            released = true;
            registration.release();
        }
    }

    @Override
    public void completed(long argument, @Nullable Vbuf buffer) {
        completions++;
    }
}
