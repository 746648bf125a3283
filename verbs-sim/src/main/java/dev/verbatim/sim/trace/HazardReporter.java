package dev.verbatim.sim.trace;

import dev.verbatim.verbs.Hazard;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Knows which hazards are checked, and passes on those that are found. */
public final class HazardReporter {
    /** Takes the hazards that are found. */
    public interface Listener {
        void onHazard(Hazard hazard, String host, String description);
    }

    private final boolean on;
    private final Set<Hazard> waived = EnumSet.noneOf(Hazard.class);
    private final Map<String, Listener> listenersByHost = new HashMap<>();
    private @Nullable String unthrown;
    private Listener listener = (_, _, _) -> {};

    public HazardReporter(boolean on) {
        this.on = on;
    }

    public void listen(Listener newListener) {
        listener = newListener;
    }

    /** Gives one host a listener of its own. */
    public void divert(String host, Listener own) {
        listenersByHost.put(host, own);
    }

    /** Keeps a hazard for the next call to throw, where no simulation is there to fail. */
    public void throwLater(String report) {
        unthrown = unthrown == null ? report : unthrown;
    }

    public void throwIfRaised() {
        String report = unthrown;
        if (report != null) {
            unthrown = null;
            throw new AssertionError(report);
        }
    }

    public boolean isOn() {
        return on;
    }

    public boolean checks(Hazard hazard) {
        return on && !waived.contains(hazard);
    }

    public void waive(Hazard hazard) {
        waived.add(hazard);
    }

    public void raise(Hazard hazard, String host, String description) {
        if (checks(hazard)) {
            listenersByHost.getOrDefault(host, listener).onHazard(hazard, host, description);
        }
    }
}
