package dev.verbatim.verbs;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/**
 * A device as it was when queried.
 *
 * @param name such as {@code mlx5_0}
 * @param guid the node's globally unique identifier
 * @param vendorId the maker's IEEE identifier
 * @param vendorPartId the maker's part number
 * @param firmware the firmware's version
 * @param numaNode the NUMA node that the device is attached to, if known
 * @param capabilities its optional features
 * @param limits its limits
 * @param ports its ports, in order
 */
public record DeviceInfo(
        String name,
        long guid,
        int vendorId,
        int vendorPartId,
        String firmware,
        OptionalInt numaNode,
        Set<Capability> capabilities,
        DeviceLimits limits,
        List<PortInfo> ports) {

    /** Copies the collections. */
    public DeviceInfo {
        EnumSet<Capability> ordered = EnumSet.noneOf(Capability.class);
        ordered.addAll(capabilities);
        capabilities = Collections.unmodifiableSet(ordered);
        ports = List.copyOf(ports);
    }

    /** Returns whether the device has the feature. */
    public boolean supports(Capability capability) {
        return capabilities.contains(capability);
    }

    /**
     * Returns the port with the given number.
     *
     * @throws VerbsException {@code NOT_FOUND} if there is none
     */
    public PortInfo port(int number) {
        return ports.stream()
                .filter(port -> port.number() == number)
                .findFirst()
                .orElseThrow(() -> new VerbsException(
                        VerbsException.Reason.NOT_FOUND,
                        name + " has no port " + number + "; its ports are "
                                + ports.stream().map(PortInfo::number).toList()));
    }
}
