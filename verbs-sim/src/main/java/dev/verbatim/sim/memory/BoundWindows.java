package dev.verbatim.sim.memory;

import org.jspecify.annotations.Nullable;

/** The windows that are bound to one queue pair. The links are in the windows, so binding allocates nothing. */
public final class BoundWindows {
    private @Nullable SimWindow latest;

    public void unbindAll() {
        while (latest != null) {
            latest.unbind();
        }
    }

    void add(SimWindow window) {
        window.earlier = latest;
        if (latest != null) {
            latest.later = window;
        }
        latest = window;
    }

    void remove(SimWindow window) {
        if (window.earlier != null) {
            window.earlier.later = window.later;
        }
        if (window.later != null) {
            window.later.earlier = window.earlier;
        } else {
            latest = window.earlier;
        }
        window.earlier = null;
        window.later = null;
    }
}
