package dev.verbatim.vbuf;

import dev.verbatim.vbuf.sites.UseSites;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.Inspector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Every vbuf of a pool by its index, and a stack of the free ones. Not thread-safe. */
final class FreeList {
    private final boolean checksHazards;
    private final Inspector inspector;

    /** By index, the watch on each free vbuf that has been used, and so is poisoned. Empty without hazard checks. */
    private Inspector.@Nullable Watch[] poisoned = {};

    private Vbuf[] vbufs = {};
    private int[] stack = {};
    private int allocated;
    private int free;
    private long gets;
    private long releases;

    FreeList(boolean checksHazards, Inspector inspector) {
        this.inspector = inspector;
        this.checksHazards = checksHazards;
    }

    boolean isEmpty() {
        return free == 0;
    }

    int allocated() {
        return allocated;
    }

    /** Adds vbufs, made from their indices, so that the lowest comes out first. */
    void add(int count, IntFunction<Vbuf> create) {
        int total = allocated + count;
        if (total > vbufs.length) {
            int length = Math.clamp(2L * vbufs.length, total, VbufPool.MAX_VBUFS);
            vbufs = Arrays.copyOf(vbufs, length);
            stack = Arrays.copyOf(stack, length);
            poisoned = Arrays.copyOf(poisoned, checksHazards ? length : 0);
        }
        for (int index = allocated; index < total; index++) {
            vbufs[index] = create.apply(index);
        }
        for (int index = total - 1; index >= allocated; index--) {
            stack[free++] = index;
        }
        allocated = total;
    }

    Vbuf pop(Role role, int rail) {
        Vbuf vbuf = vbufs[stack[free - 1]];
        assert !vbuf.isAcquired() : vbuf;
        if (checksHazards) {
            String damage = repair(vbuf);
            if (damage != null) {
                throw new IllegalStateException(damage);
            }
            endWatch(vbuf.index());
            vbuf.useSites = UseSites.begin(inspector);
        }
        free--;
        gets++;
        vbuf.begin(role, rail);
        return vbuf;
    }

    void push(Vbuf vbuf) {
        takeBack(vbuf);
        if (checksHazards) {
            int index = vbuf.index();
            Poison.apply(vbuf.slice());
            poisoned[index] = inspector.watchReleased(vbuf.slice(), () -> "vbuf " + index, vbuf.useSites);
            vbufs[index] = vbuf.successor();
        }
    }

    /** Takes back a vbuf whose memory is about to be freed, unless that has been done. */
    void retire(Vbuf vbuf) {
        if (vbuf.isAcquired()) {
            takeBack(vbuf);
        }
    }

    private void takeBack(Vbuf vbuf) {
        assert free < allocated && vbufs[vbuf.index()].equals(vbuf) : vbuf;
        if (checksHazards) {
            vbuf.useSites = vbuf.useSites.end(inspector);
        }
        vbuf.end();
        stack[free++] = vbuf.index();
        releases++;
    }

    @Nullable
    Vbuf find(long id) {
        int index = (int) id;
        if (index < 0 || index >= allocated) {
            return null;
        }
        Vbuf vbuf = vbufs[index];
        return vbuf.isAcquired() && vbuf.id() == (id & Vbuf.ID_MASK) ? vbuf : null;
    }

    List<Vbuf> acquired() {
        return Arrays.stream(vbufs, 0, allocated).filter(Vbuf::isAcquired).toList();
    }

    PoolCounters counters(int regions, long exhaustions) {
        return new PoolCounters(allocated, free, gets, releases, regions, exhaustions);
    }

    /** Reports the writes to free vbufs that no acquisition has found, before their memory goes. */
    void inspectFree() {
        for (int index = 0; checksHazards && index < allocated; index++) {
            String damage = repair(vbufs[index]);
            if (damage != null) {
                inspector.raise(Hazard.USED_AFTER_RELEASE, damage);
            }
            endWatch(index);
        }
    }

    private void endWatch(int index) {
        Inspector.Watch watch = poisoned[index];
        if (watch != null) {
            poisoned[index] = null;
            watch.end(false);
        }
    }

    /** Poisons a free vbuf again if it has been written, and then describes that. */
    private @Nullable String repair(Vbuf vbuf) {
        long damage = poisoned[vbuf.index()] != null ? Poison.firstDamage(vbuf.slice()) : -1;
        if (damage < 0) {
            return null;
        }
        Poison.apply(vbuf.slice());
        return "byte " + damage + " of vbuf " + vbuf.index()
                + " was written after its release: its segment was kept, or its work request had not completed"
                + vbuf.useSites;
    }
}
