package dev.verbatim.model.conformance;

import dev.verbatim.verbs.DeviceInfo;
import java.util.List;

/** The known deviations of Linux's software RoCE driver, as seen on kernel 6.12. docs/conformance.md explains each. */
final class SoftRoce {
    static final List<Deviation> DEVIATIONS = List.of();

    // No maker has this identifier; the driver reports it for want of one. A device's name is its owner's choice.
    private static final int VENDOR_ID = 0xFF_FFFF;

    private SoftRoce() {}

    static boolean is(DeviceInfo device) {
        return device.vendorId() == VENDOR_ID && device.vendorPartId() == 0;
    }

    static List<Deviation> deviationsOf(DeviceInfo device) {
        return is(device) ? DEVIATIONS : List.of();
    }
}
