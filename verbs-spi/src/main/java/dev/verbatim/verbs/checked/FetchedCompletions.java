package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A burst of completions between the driver and the handlers. The driver fills the very entries that the views show. Used
 * under the guard of the queue, which extends this to save a poll from following a reference.
 */
class FetchedCompletions {
    private static final int CAPACITY = 16;

    final CheckedDevice device;

    private final boolean reusesViews;
    private final CompletionView[] views = new CompletionView[CAPACITY];
    private final CompletionEntry[] entries = new CompletionEntry[CAPACITY];
    // One for each handler that has ever been running while another poll went on; nearly always none.
    private final List<CompletionView> setAside = new ArrayList<>(0);
    private CompletionView lastTaken;
    private int count;
    private int next;
    private boolean drained;

    FetchedCompletions(CheckedDevice device) {
        this.device = device;
        this.reusesViews = !device.host.runtime.checksHazards();
        Arrays.setAll(views, _ -> new CompletionView(device));
        Arrays.setAll(entries, index -> views[index].entry);
        this.lastTaken = views[0];
    }

    /**
     * Returns the next completion's view, which the caller closes, or null if there is none.
     *
     * @param wanted the most completions to fetch, if the burst is used up
     * @param startsPoll whether the caller has yet to ask the driver
     */
    @SuppressWarnings("ReferenceEquality") // Views have identity.
    final @Nullable CompletionView take(CompletionQueueDriver driver, int wanted, boolean startsPoll) {
        int index = next;
        // The last view's handler may be polling again, or run on another thread. The driver must not overwrite it.
        if (!lastTaken.isFree()) {
            replace(index - 1);
        }
        if (index == count) {
            int limit = Math.min(wanted, CAPACITY);
            int fetched = driver.poll(entries, limit);
            count = fetched;
            if (fetched == 0) {
                next = 0;
                return null;
            }
            drained = fetched < limit;
            index = 0;
        } else if (startsPoll) {
            drained = false;
        }
        next = index + 1;
        CompletionView view = views[index];
        if (!reusesViews) {
            view = copyOf(view.entry);
        } else if (view != lastTaken) {
            // Storing a reference runs the collector's barrier, and this one seldom changes.
            lastTaken = view;
        }
        view.open();
        return view;
    }

    /** Returns whether all is taken, and the driver had no more when it was asked during this poll. */
    final boolean isDrained() {
        return drained && next == count;
    }

    private CompletionView copyOf(CompletionEntry entry) {
        CompletionView view = new CompletionView(device);
        view.entry.copyFrom(entry);
        return view;
    }

    private void replace(int index) {
        int spare = 0;
        while (spare < setAside.size() && !setAside.get(spare).isFree()) {
            spare++;
        }
        if (spare == setAside.size()) {
            setAside.add(new CompletionView(device));
        }
        views[index] = setAside.set(spare, views[index]);
        entries[index] = views[index].entry;
        lastTaken = views[index];
    }
}
