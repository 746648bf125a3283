package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Site;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the accesses at which a thread may be paused, and notes what others do to the same variable meanwhile. */
final class Pauses {
    /** A site's first visits are all opportunities, and later ones ever more seldom, or hot loops would take every pause. */
    private static final int SURE_VISITS = 16;

    private static final int RACES_KEPT = 3;
    private static final int PAGE_BITS = 8;

    private static final Set<String> NOT_THREAD_SAFE = Stream.of(
                    "ArrayList",
                    "LinkedList",
                    "ArrayDeque",
                    "PriorityQueue",
                    "HashMap",
                    "LinkedHashMap",
                    "TreeMap",
                    "IdentityHashMap",
                    "HashSet",
                    "LinkedHashSet",
                    "TreeSet")
            .map(name -> "java.util." + name)
            .collect(Collectors.toUnmodifiableSet());

    boolean reachedNewSite;

    private final long seed;
    private final List<Pause> underWay = new ArrayList<>();
    private final ArrayDeque<Pause> races = new ArrayDeque<>();

    /** By site, in pages, since a run comes to few of the JVM's. */
    private int[] @Nullable [] visits = new int[0][];

    private static final class Pause {
        final ProgramThread thread;
        final Site before;
        final @Nullable Site after;
        final long arrivals;
        String meanwhile = "";
        boolean written;

        /** That of the collection which the thread is about to call, or -1 if that is none of the unsafe ones. */
        int size;

        @Nullable
        String changedBy;

        Pause(ProgramThread thread, Site before) {
            this.thread = thread;
            this.before = before;
            this.after = thread.lastSite < 0 ? null : Site.of(thread.lastSite);
            this.arrivals = thread.door.arrivals();
            this.size = before.variable().equals(Site.SIZE) ? -1 : unsafeSize(thread.collection);
        }

        static int unsafeSize(@Nullable Object collection) {
            if (collection == null
                    || !NOT_THREAD_SAFE.contains(collection.getClass().getName())) {
                return -1;
            }
            return collection instanceof Map<?, ?> map ? map.size() : ((Collection<?>) collection).size();
        }

        /** Hosts share no memory, so what they do share is the test's own. */
        boolean sharesMemoryWith(ProgramThread other) {
            return other.door.host().equals(thread.door.host());
        }

        boolean conflictsWith(Site other) {
            return conflict(before, other) || (after != null && conflict(after, other));
        }

        static boolean conflict(Site one, Site other) {
            return one.variable().equals(other.variable()) && (one.writes() || other.writes());
        }

        void noteDevice() {
            if (meanwhile.isEmpty()
                    && before.variable().equals(Site.NATIVE_MEMORY)
                    && thread.door.arrivals() != arrivals) {
                String post = thread.door.lastPost();
                meanwhile = "the device was at work" + (post.isEmpty() ? "" : ", last on " + post);
            }
        }

        @Override
        public String toString() {
            return "perhaps a race: " + thread.door.name() + " stood still before it " + before.action() + ", while "
                    + meanwhile;
        }
    }

    Pauses(long seed) {
        this.seed = seed;
    }

    void onAccess(ProgramThread thread, int site) {
        checkCollections(thread);
        int visit = countVisit(site);
        if (visit == 1) {
            reachedNewSite |= Site.reach(site);
        }
        // By its line, as its number depends on the order in which classes were loaded.
        if (visit <= SURE_VISITS
                || Math.floorMod(World.mix(seed + ((long) Site.of(site).line() << 32) + visit), visit) < SURE_VISITS) {
            long nanos = thread.door.proposePause();
            if (nanos > 0 && thread.mayStandStill()) {
                pause(thread, Site.of(site), nanos);
            }
        }
        thread.lastSite = site;
        for (int index = 0; index < underWay.size(); index++) {
            Pause pause = underWay.get(index);
            Site other = Site.of(site);
            if (!pause.written
                    && (other.writes() || pause.meanwhile.isEmpty())
                    && pause.conflictsWith(other)
                    && pause.sharesMemoryWith(thread)) {
                pause.written = other.writes();
                pause.meanwhile = thread.door.name() + " " + other.action();
            }
        }
    }

    /** Notes what a thread's last step has changed. */
    void checkCollections(ProgramThread thread) {
        for (int index = 0; index < underWay.size(); index++) {
            Pause pause = underWay.get(index);
            int size = pause.size < 0 ? -1 : Pause.unsafeSize(pause.thread.collection);
            if (size != pause.size && pause.changedBy == null && pause.sharesMemoryWith(thread)) {
                pause.changedBy = thread.door.name() + " changed it"
                        + (thread.lastSite < 0 ? "" : Site.of(thread.lastSite).place());
            }
            pause.size = size;
        }
    }

    private int countVisit(int site) {
        int index = site >>> PAGE_BITS;
        if (index >= visits.length) {
            visits = Arrays.copyOf(visits, 2 * index + 1);
        }
        int[] page = visits[index];
        if (page == null) {
            page = new int[1 << PAGE_BITS];
            visits[index] = page;
        }
        int slot = site & (page.length - 1);
        page[slot] = Math.max(page[slot], page[slot] + 1);
        return page[slot];
    }

    private void pause(ProgramThread thread, Site site, long nanos) {
        Pause pause = new Pause(thread, site);
        underWay.add(pause);
        thread.door.takePause(nanos, site.place());
        underWay.remove(pause);
        pause.noteDevice();
        // No thread is paused inside the JDK's collections, where this race would do its harm.
        if (pause.changedBy != null && thread.collection != null && !thread.door.isKilled()) {
            thread.door.fail(new ConcurrentModificationException(
                    "a data race on a " + thread.collection.getClass().getName() + ", which is not thread-safe: "
                            + thread.door.name() + " was calling it" + site.place() + ", while " + pause.changedBy));
            return;
        }
        if (!pause.meanwhile.isEmpty()) {
            races.add(pause);
            if (races.size() > RACES_KEPT) {
                races.remove();
            }
        }
    }

    List<String> describeRaces() {
        return Stream.concat(races.stream(), underWay.stream())
                .filter(pause -> !pause.meanwhile.isEmpty())
                .map(Pause::toString)
                .toList();
    }
}
