package dev.verbatim.verbs;

import java.util.List;

/** Tries the whole way to a registered page on one provider, and releases everything again. */
final class Probe {
    private static final int PAGE_BYTES = 4096;

    private Probe() {}

    static ProbeResult run(Provider provider, HostOptions options) {
        int priority = options.priority(provider);
        List<DeviceInfo> devices = List.of();
        try (Host host = provider.open(options)) {
            devices = host.devices();
            String reason = registerPage(host) + " can register memory";
            return new ProbeResult(provider.name(), priority, ProbeResult.Status.USABLE, reason, devices);
        } catch (VerbsException e) {
            return new ProbeResult(provider.name(), priority, status(e.reason()), e.getMessage(), devices);
        }
    }

    private static DevicePort registerPage(Host host) {
        try (Device device = host.openDevice();
                ProtectionDomain domain = device.createProtectionDomain()) {
            domain.allocate(PAGE_BYTES, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ)
                    .close();
            return device.devicePort();
        }
    }

    private static ProbeResult.Status status(VerbsException.Reason reason) {
        return switch (reason) {
            case NOT_FOUND -> ProbeResult.Status.NOT_FOUND;
            case BUSY -> ProbeResult.Status.BUSY;
            case OUT_OF_RESOURCES, PIN_LIMIT -> ProbeResult.Status.OUT_OF_RESOURCES;
            default -> ProbeResult.Status.NOT_SUPPORTED;
        };
    }

    static VerbsException.Reason reason(ProbeResult.Status status) {
        return switch (status) {
            case NOT_FOUND -> VerbsException.Reason.NOT_FOUND;
            case BUSY -> VerbsException.Reason.BUSY;
            case OUT_OF_RESOURCES -> VerbsException.Reason.OUT_OF_RESOURCES;
            case NOT_SUPPORTED, USABLE -> VerbsException.Reason.NOT_SUPPORTED;
        };
    }
}
