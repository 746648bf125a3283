package dev.verbatim.netty;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import org.jspecify.annotations.Nullable;

/** Tells whether this transport can be used. Each call asks afresh, since ports come and go. */
public final class Rdma {
    private Rdma() {}

    /** Returns whether the provider that {@link Verbs#open()} picks has a device with an active port. That may be the simulator. */
    public static boolean isAvailable() {
        return unavailabilityCause() == null;
    }

    /**
     * Returns if {@link #isAvailable()}.
     *
     * @throws UnsatisfiedLinkError otherwise, as Netty's native transports do
     */
    public static void ensureAvailability() {
        Throwable cause = unavailabilityCause();
        if (cause != null) {
            throw (Error) new UnsatisfiedLinkError("RDMA is not available: " + cause.getMessage()).initCause(cause);
        }
    }

    /** Returns why it is not available, or null if it is. */
    public static @Nullable Throwable unavailabilityCause() {
        try (Host host = Verbs.open();
                Device _ = host.openDevice()) {
            return null;
        } catch (RuntimeException | LinkageError cause) {
            return cause;
        }
    }
}
