package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A burst of completions between the driver and the handlers. The driver fills the very entries that the views show. Used
 * under the queue's guard.
 */
final class FetchedCompletions {
    static final int CAPACITY = 16;

    private final CheckedDevice device;
    private final CompletionQueueDriver driver;
    private final boolean reusesViews;
    private final CompletionView[] views = new CompletionView[CAPACITY];
    private final CompletionEntry[] entries = new CompletionEntry[CAPACITY];
    // One for each handler that has ever been running while another poll went on; nearly always none.
    private final List<CompletionView> setAside = new ArrayList<>(0);
    private int count;
    private int next;

    FetchedCompletions(CheckedDevice device, CompletionQueueDriver driver) {
        this.device = device;
        this.driver = driver;
        this.reusesViews = !device.host.runtime.checksHazards();
        Arrays.setAll(views, _ -> new CompletionView(device));
        Arrays.setAll(entries, index -> views[index].entry);
    }

    boolean isEmpty() {
        return next == count;
    }

    /** Fetches at most {@link #CAPACITY} into the empty burst, and returns how many came. */
    int fetch(int wanted) {
        protectLastTaken();
        int fetched = driver.poll(entries, wanted);
        next = 0;
        count = fetched;
        return fetched;
    }

    /** Returns the next completion's view, which the caller closes. */
    CompletionView take() {
        protectLastTaken();
        CompletionView view = views[next++];
        if (!reusesViews) {
            CompletionEntry fetched = view.entry;
            view = new CompletionView(device);
            view.entry.copyFrom(fetched);
        }
        view.open();
        return view;
    }

    /** Keeps the driver from overwriting a view whose handler is polling again, or runs on another thread. */
    private void protectLastTaken() {
        if (next > 0 && !views[next - 1].isFree()) {
            replace(next - 1);
        }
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
    }
}
