package dev.verbatim.sim.memory;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WindowDriver;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A window of type 2, which while bound belongs to one queue pair. */
final class SimWindow extends Grant implements WindowDriver {
    @Nullable
    SimRegion region;

    int queuePairNumber;
    boolean closed;

    /** Its neighbours among the windows of its queue pair. */
    @Nullable
    SimWindow earlier;

    @Nullable
    SimWindow later;

    private @Nullable BoundWindows siblings;
    private final int initialKey;

    SimWindow(Protection domain, int index, int tag) {
        super(domain, index, tag, "memory window");
        this.initialKey = remoteKey;
    }

    /** Returns why the bind is refused, or null once it is done. */
    @Nullable
    String bind(SendRequest request, int byQueuePair, BoundWindows ofQueuePair) {
        SimRegion target = (SimRegion) requireNonNull(request.boundRegion);
        Set<Access> wanted = request.boundRights;
        if (closed || target.closed) {
            return "the window or its region was closed before the bind ran";
        }
        if (region != null) {
            return "the window is still bound; invalidate its key first";
        }
        boolean checked = !domain.profile.has(Quirk.UNCHECKED_BINDS);
        if (checked && !target.allows(Access.BIND_WINDOW)) {
            return "the region was not registered with BIND_WINDOW";
        }
        if (checked
                && (wanted.contains(Access.REMOTE_WRITE) || wanted.contains(Access.REMOTE_ATOMIC))
                && !target.allows(Access.LOCAL_WRITE)) {
            return "a writable window needs a region with LOCAL_WRITE";
        }
        region = target;
        target.boundWindows++;
        queuePairNumber = byQueuePair;
        siblings = ofQueuePair;
        siblings.add(this);
        remoteKey = request.remoteKey;
        address = request.remoteAddress;
        length = request.boundLength;
        setRights(wanted);
        return null;
    }

    void unbind() {
        if (region != null) {
            domain.writes.land();
            domain.host.loans().revoke(this, region);
            region.boundWindows--;
            requireNonNull(siblings).remove(this);
            region = null;
        }
    }

    @Override
    public int initialKey() {
        return initialKey;
    }

    @Override
    public void close() {
        domain.host.scheduler().run(() -> {
            closed = true;
            unbind();
            domain.revoke(this);
        });
    }
}
