package dev.verbatim.verbs;

import java.util.List;

/**
 * Whether a provider works on this machine.
 *
 * @param provider the provider's name
 * @param priority its rank, as the options set it
 * @param status the verdict
 * @param reason why it is unusable and what to do; or which port passed
 * @param devices the devices that it could list
 */
public record ProbeResult(String provider, int priority, Status status, String reason, List<DeviceInfo> devices) {
    /** The verdict of a probe. */
    public enum Status {
        USABLE,
        NOT_SUPPORTED,
        NOT_FOUND,
        BUSY,
        OUT_OF_RESOURCES
    }

    /** Copies the list. */
    public ProbeResult {
        devices = List.copyOf(devices);
    }

    /** Returns whether the status is {@code USABLE}. */
    public boolean isUsable() {
        return status == Status.USABLE;
    }
}
