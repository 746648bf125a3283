package dev.verbatim.sim.memory;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Counts what a host holds: pinned pages against its limit, allocated bytes, and open objects. */
public final class ResourceTracker {

    private static final int PAST_ITEMS_KEPT = 4;

    /** One open object. */
    public final class Entry {
        private final String what;
        private final CallSite site = scheduler.recorder.callSite();
        private Supplier<String> remark = () -> "";
        private Supplier<String> aside = () -> "";
        private long queueBytes;
        private boolean mayLeak;

        private Entry(String what) {
            this.what = what;
        }

        /** Has failure reports add something about this object, whenever the supplier has anything to say. */
        public void remarkWith(Supplier<String> supplier) {
            remark = supplier;
        }

        /** Does the same for what is worth saying only of a run that has stalled. */
        public void remarkOnStallWith(Supplier<String> supplier) {
            aside = supplier;
        }

        void waiveLeak() {
            mayLeak = true;
        }

        public String what() {
            return what;
        }

        public CallSite site() {
            return site;
        }

        public boolean mayLeak() {
            return mayLeak;
        }

        public void close() {
            scheduler.run(() -> {
                closedSinceMark |= open.remove(this);
                unpin(queueBytes);
                queueBytes = 0;
            });
        }

        @Override
        public String toString() {
            return what + " opened" + site;
        }
    }

    /** An exception that may have cut some cleaning up short. */
    public record Suspect(String thrower, Throwable thrown) {}

    public final int pageBytes;
    private final Scheduler scheduler;
    private final String host;
    private final long pinLimitBytes;
    private final Set<Entry> open = new LinkedHashSet<>();
    private final ArrayDeque<String> discards = new ArrayDeque<>(0);
    private final ArrayDeque<String> everydayDiscards = new ArrayDeque<>(0);
    private final ArrayDeque<Suspect> suspects = new ArrayDeque<>(0);
    private long pinnedBytes;
    private long peakPinnedBytes;
    private long allocatedBytes;
    private long registrations;
    private boolean failedProcess;
    private boolean closedSinceMark;

    ResourceTracker(Scheduler scheduler, String host, long pinLimitBytes, int pageBytes) {
        this.pageBytes = pageBytes;
        this.scheduler = scheduler;
        this.host = host;
        this.pinLimitBytes = pinLimitBytes;
    }

    ResourceTracker ofNewProcess() {
        return new ResourceTracker(scheduler, host, pinLimitBytes, pageBytes);
    }

    /** Returns the size of the whole pages that a range touches. */
    long pagesBytes(long address, long length) {
        return Math.ceilDiv((address & (pageBytes - 1)) + length, pageBytes) * pageBytes;
    }

    void pinRegion(long bytes) {
        pin(bytes, VerbsException.Reason.PIN_LIMIT, "");
        registrations++;
    }

    private void pin(long bytes, VerbsException.Reason refusal, String purpose) {
        if (bytes > pinLimitBytes - pinnedBytes) {
            throw new VerbsException(
                    refusal,
                    "cannot pin " + bytes / 1024 + " KiB" + purpose + " beside the " + pinnedBytes / 1024
                            + " KiB pinned already: the"
                            + " simulated RLIMIT_MEMLOCK is " + pinLimitBytes / 1024 + " KiB; raise it with"
                            + " DeviceProfile.pinLimitBytes, and on a real host with ulimit -l");
        }
        pinnedBytes += bytes;
        peakPinnedBytes = Math.max(peakPinnedBytes, pinnedBytes);
    }

    void unpin(long bytes) {
        assert bytes <= pinnedBytes : "more is unpinned than was pinned";
        pinnedBytes -= bytes;
    }

    void allocated(long bytes) {
        allocatedBytes += bytes;
    }

    /** Is the opportunity for a set-up call to fail, so it comes before the call has changed anything. */
    public void setUp(String what) {
        if (scheduler.faults.strike(Fault.SETUP_FAILURE, host) > 0) {
            VerbsException injected = new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES, "cannot set up " + what + ": injected fault");
            suspect("a call", injected);
            throw injected;
        }
    }

    /** Keeps an exception for the report of a leak. */
    public void suspect(String thrower, Throwable thrown) {
        keep(suspects, new Suspect(thrower, thrown));
    }

    public List<Suspect> suspects() {
        return List.copyOf(suspects);
    }

    /** Keeps for later reports that work was thrown away, for which a program may go on waiting. */
    public void discarded(String what, boolean everyday) {
        keep(everyday ? everydayDiscards : discards, what);
    }

    private static <T> void keep(ArrayDeque<T> latest, T item) {
        if (latest.size() == PAST_ITEMS_KEPT) {
            latest.remove();
        }
        latest.add(item);
    }

    public Entry open(String what) {
        setUp("the " + what);
        return openWithoutFail(what);
    }

    /** Opens a queue whose memory is pinned. As on Linux, a refusal does not look like one of a region. */
    public Entry open(String what, long queueBytes) {
        setUp("the " + what);
        long bytes = pagesBytes(0, queueBytes);
        pin(bytes, VerbsException.Reason.OUT_OF_RESOURCES, " for a " + what);
        Entry entry = openWithoutFail(what);
        entry.queueBytes = bytes;
        return entry;
    }

    public Entry openWithoutFail(String what) {
        Entry entry = new Entry(what);
        open.add(entry);
        return entry;
    }

    /** Notes that the host's process was killed, after which nothing that it does or leaves is its fault. */
    public void markKilled() {
        failedProcess = true;
    }

    public boolean isKilled() {
        return failedProcess;
    }

    public void raise(Hazard hazard, String description) {
        if (!failedProcess) {
            scheduler.hazardReporter.raise(hazard, host, description);
        }
    }

    public void mark() {
        closedSinceMark = false;
    }

    public boolean hasClosedSinceMark() {
        return closedSinceMark;
    }

    public List<Entry> openObjects() {
        return List.copyOf(open);
    }

    /** Describes what was discarded and what is unfinished; for a stall, also what would otherwise be no news. */
    public Stream<String> remarks(boolean stalled) {
        Stream<String> all = Stream.concat(discards.stream(), remarks(entry -> entry.remark));
        if (stalled) {
            all = Stream.concat(all, Stream.concat(remarks(entry -> entry.aside), everydayDiscards.stream()));
        }
        return all.map(remark -> "on " + host + ", " + remark);
    }

    private Stream<String> remarks(Function<Entry, Supplier<String>> kind) {
        return open.stream().<String>mapMulti((entry, out) -> {
            String remark = kind.apply(entry).get();
            if (!remark.isEmpty()) {
                out.accept("the " + entry + " " + remark);
            }
        });
    }

    public long pinnedBytes() {
        return pinnedBytes;
    }

    public long peakPinnedBytes() {
        return peakPinnedBytes;
    }

    public long allocatedBytes() {
        return allocatedBytes;
    }

    public long registrations() {
        return registrations;
    }
}
