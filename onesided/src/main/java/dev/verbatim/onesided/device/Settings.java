package dev.verbatim.onesided.device;

import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.Rails;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.PathSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A configuration with every default filled in.
 *
 * @param ports none for the host's default device
 * @param firehoseBytes 0 for what the limit leaves
 * @param localPinBytes 0 if nothing is registered on the fly
 */
public record Settings(
        List<DevicePort> ports,
        Rails rails,
        PathSettings path,
        Allocator allocator,
        Duration timeout,
        long pinLimitBytes,
        long firehoseBytes,
        int regionBytes,
        long bounceBytes,
        long localPinBytes,
        int maxPending,
        Path sharedDirectory,
        int pageBytes) {
    public static final long UNLIMITED = Long.MAX_VALUE;

    public int hcas() {
        return rails.hcas();
    }

    /** Returns what the largest region of a firehose takes from a budget. */
    public long regionCharge() {
        return charge(regionBytes);
    }

    /** Returns what a firehose of some size takes. */
    public long charge(long bytes) {
        return PinBudget.of(0, pageBytes).chargeToRegister(bytes, hcas());
    }
}
