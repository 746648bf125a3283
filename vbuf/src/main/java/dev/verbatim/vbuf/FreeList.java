package dev.verbatim.vbuf;

import dev.verbatim.vbuf.sites.UseSites;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.Inspector;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Every vbuf of a pool by its index, and a stack of the free ones. Not thread-safe. */
final class FreeList {
    private final boolean checksHazards;
    private final Inspector inspector;

    /** The free vbufs that have been used, and so are poisoned, by their index. */
    private final Map<Integer, Inspector.Watch> poisoned = new TreeMap<>();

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
        if (checksHazards) {
            String damage = repair(vbuf);
            if (damage != null) {
                throw new IllegalStateException(damage);
            }
            Inspector.Watch watch = poisoned.remove(vbuf.index());
            if (watch != null) {
                watch.end(false);
            }
            vbuf.useSites = UseSites.begin(inspector);
        }
        free--;
        gets++;
        vbuf.begin(role, rail);
        return vbuf;
    }

    void push(Vbuf vbuf) {
        int index = vbuf.index();
        if (checksHazards) {
            vbuf.useSites = vbuf.useSites.end(inspector);
        }
        vbuf.end();
        if (checksHazards) {
            Poison.apply(vbuf.slice());
            poisoned.put(index, inspector.watchReleased(vbuf.slice(), () -> "vbuf " + index, vbuf.useSites));
            vbufs[index] = vbuf.successor();
        }
        stack[free++] = index;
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
        poisoned.keySet().stream()
                .map(index -> repair(vbufs[index]))
                .filter(Objects::nonNull)
                .forEach(damage -> inspector.raise(Hazard.USED_AFTER_RELEASE, damage));
        poisoned.values().forEach(watch -> watch.end(false));
        poisoned.clear();
    }

    /** Poisons a free vbuf again if it has been written, and then describes that. */
    private @Nullable String repair(Vbuf vbuf) {
        long damage = poisoned.containsKey(vbuf.index()) ? Poison.firstDamage(vbuf.slice()) : -1;
        if (damage < 0) {
            return null;
        }
        Poison.apply(vbuf.slice());
        return "byte " + damage + " of vbuf " + vbuf.index()
                + " was written after its release: its segment was kept, or its work request had not completed"
                + vbuf.useSites;
    }
}
