package dev.verbatim.sim.trace;

import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.inspect.CallSite;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps the last events of a run, and its rare paths. Recording changes nothing about the run. */
public final class TraceRecorder {
    private static final long MAX_PAYLOAD_BYTES = 64L << 20;

    private final Timeline timeline;
    private final int capacity;
    private final boolean recordsLines;
    private final ArrayDeque<TraceEvent> events = new ArrayDeque<>();
    private final Set<RarePath> reached = EnumSet.noneOf(RarePath.class);
    private final Map<String, Boolean> programPaths = new TreeMap<>();
    private long payloadBytes;
    private long dropped;
    private boolean paused;
    private @Nullable CallSite givenSite;
    private Object lastPost = "";

    public TraceRecorder(Timeline timeline, int capacity, boolean recordsLines) {
        this.recordsLines = recordsLines;
        this.timeline = timeline;
        this.capacity = capacity;
    }

    /** Callers ask first, so that a run without a trace builds no text. */
    public boolean isOn() {
        return capacity > 0;
    }

    public CallSite callSite() {
        return givenSite != null ? givenSite : recordsLines ? CallSite.here() : CallSite.UNKNOWN;
    }

    /** Keeps a request for the report of a race with it. */
    public void setLastPost(Object request) {
        lastPost = request;
    }

    public String lastPost() {
        return lastPost.toString();
    }

    /** Names the caller's place, for a program that is not on this stack; or with null stops that. */
    public void setCallSite(@Nullable CallSite site) {
        givenSite = site;
    }

    public void note(String host, Note.Kind kind, String text) {
        add(new Note(timeline.now(), host, kind, text));
    }

    public void add(TraceEvent event) {
        if (paused) {
            return;
        }
        events.add(event);
        payloadBytes += event.weightBytes();
        while (events.size() > capacity || payloadBytes > MAX_PAYLOAD_BYTES) {
            payloadBytes -= events.remove().weightBytes();
            dropped++;
        }
    }

    public List<TraceEvent> events() {
        return List.copyOf(events);
    }

    public List<TraceEvent> last(int count) {
        return events.reversed().stream().limit(count).toList().reversed();
    }

    /** Keeps what a failed run still does out of the trace, where it would bury the failure. */
    public void whilePaused(Runnable action) {
        paused = true;
        try {
            action.run();
        } finally {
            paused = false;
        }
    }

    public long dropped() {
        return dropped;
    }

    public void reached(RarePath path) {
        reached.add(path);
    }

    public void mark(String path, boolean wasReached) {
        programPaths.merge(path, wasReached, Boolean::logicalOr);
    }

    public Map<String, Boolean> paths() {
        Map<String, Boolean> all = new TreeMap<>(programPaths);
        for (RarePath path : RarePath.values()) {
            all.put(path.label(), reached.contains(path));
        }
        return Collections.unmodifiableMap(all);
    }
}
