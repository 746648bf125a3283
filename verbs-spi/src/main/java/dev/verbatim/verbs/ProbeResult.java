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
        /** It opened a device and registered memory. */
        USABLE,
        /** The platform or a library that it needs is missing, or it failed in a way not listed here. */
        NOT_SUPPORTED,
        /** It has no such device, or no active port. */
        NOT_FOUND,
        /** The device is in use, or not permitted to this user. */
        BUSY,
        /** The device has run out of something, or no memory may be pinned. */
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
