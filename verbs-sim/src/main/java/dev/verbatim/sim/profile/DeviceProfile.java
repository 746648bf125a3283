package dev.verbatim.sim.profile;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/**
 * An immutable description of a simulated device. Start from a built-in profile and change what your hardware does
 * differently; a value out of range is an {@code IllegalArgumentException}.
 *
 * {@snippet :
 * DeviceProfile container = DeviceProfile.infiniBand().name("container").pinLimitBytes(64 * 1024);
 * }
 */
public final class DeviceProfile {
    private static final int MAX_PORTS = 8;
    private static final int MAX_INLINE_BYTES = 4096;

    // Assigned only on a fresh copy, before it is returned.
    private String name = "strict";
    private LinkLayer linkLayer = LinkLayer.ETHERNET;
    private Mtu mtu = Mtu.BYTES_1024;
    private int ports = 1;
    private boolean gidGaps;
    private Placement placement = Placement.UNDECLARED;
    private long pinLimitBytes = Long.MAX_VALUE;
    private int maxInlineBytes = 256;
    private Set<Capability> capabilities = Collections.unmodifiableSet(EnumSet.allOf(Capability.class));
    private DeviceLimits limits =
            new DeviceLimits(1 << 17, 1 << 14, 16, 1 << 17, 1 << 20, 1 << 20, 1L << 40, 16, 16, 1 << 14, 16);

    private DeviceProfile() {}

    /** Returns the default: RoCE v2 with an MTU of 1024, which grants exactly what is asked and promises no order. */
    public static DeviceProfile strict() {
        return new DeviceProfile();
    }

    /** Returns InfiniBand with an MTU of 4096, which places data in order and says so. */
    public static DeviceProfile infiniBand() {
        return strict().name("infiniband")
                .linkLayer(LinkLayer.INFINIBAND)
                .mtu(Mtu.BYTES_4096)
                .placement(Placement.IN_ORDER);
    }

    /** Returns RoCE whose GID table has gaps, and has v1 and link-local entries ahead of the routable one. */
    public static DeviceProfile roceWithGidGaps() {
        return strict().name("roce-gid-gaps").gidGaps(true);
    }

    /** Returns RoCE that places data out of order, as with adaptive routing or relaxed PCI ordering. */
    public static DeviceProfile outOfOrder() {
        return strict().name("out-of-order").placement(Placement.OUT_OF_ORDER);
    }

    /** Returns the built-in profiles, the default first. */
    public static List<DeviceProfile> builtIn() {
        return List.of(strict(), infiniBand(), roceWithGidGaps(), outOfOrder());
    }

    /**
     * Returns the built-in profile of that name, whatever its case, spaces, dashes and underscores.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static DeviceProfile named(String name) {
        return builtIn().stream()
                .filter(profile -> letters(profile.name).equals(letters(name)))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("no profile is named '" + name + "'; there are " + builtIn()));
    }

    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[\\s_-]", "");
    }

    /** Returns the name that reports show. */
    public String name() {
        return name;
    }

    /** Sets {@link #name()}. */
    public DeviceProfile name(String value) {
        return changed(copy -> copy.name = requireNonNull(value, "name"));
    }

    /** Returns the link layer of every port. Ports reach only those of the same link layer. */
    public LinkLayer linkLayer() {
        return linkLayer;
    }

    /** Sets {@link #linkLayer()}. */
    public DeviceProfile linkLayer(LinkLayer value) {
        return changed(copy -> copy.linkLayer = requireNonNull(value, "linkLayer"));
    }

    /** Returns the active MTU of every port. */
    public Mtu mtu() {
        return mtu;
    }

    /** Sets {@link #mtu()}. */
    public DeviceProfile mtu(Mtu value) {
        return changed(copy -> copy.mtu = requireNonNull(value, "mtu"));
    }

    /** Returns the number of ports, 1 to 8. */
    public int ports() {
        return ports;
    }

    /** Sets {@link #ports()}. */
    public DeviceProfile ports(int count) {
        check("ports", count, 1, MAX_PORTS);
        return changed(copy -> copy.ports = count);
    }

    /** Returns whether a RoCE port's GID table has gaps and v1 entries. */
    public boolean gidGaps() {
        return gidGaps;
    }

    /** Sets {@link #gidGaps()}. */
    public DeviceProfile gidGaps(boolean value) {
        return changed(copy -> copy.gidGaps = value);
    }

    /** Returns the order of placement. */
    public Placement placement() {
        return placement;
    }

    /** Sets {@link #placement()}. */
    public DeviceProfile placement(Placement value) {
        return changed(copy -> copy.placement = requireNonNull(value, "placement"));
    }

    /** Returns the host's RLIMIT_MEMLOCK, none by default. As in Linux, each registration counts its whole pages. */
    public long pinLimitBytes() {
        return pinLimitBytes;
    }

    /** Sets {@link #pinLimitBytes()}. */
    public DeviceProfile pinLimitBytes(long bytes) {
        check("pinLimitBytes", bytes, 0, Long.MAX_VALUE);
        return changed(copy -> copy.pinLimitBytes = bytes);
    }

    /** Returns the most inline data that a queue pair can be created with, up to 4096; 256 by default. */
    public int maxInlineBytes() {
        return maxInlineBytes;
    }

    /** Sets {@link #maxInlineBytes()}. */
    public DeviceProfile maxInlineBytes(int bytes) {
        check("maxInlineBytes", bytes, 0, MAX_INLINE_BYTES);
        return changed(copy -> copy.maxInlineBytes = bytes);
    }

    /** Returns the optional features; all by default. */
    public Set<Capability> capabilities() {
        return capabilities;
    }

    /** Sets {@link #capabilities()}. */
    public DeviceProfile capabilities(Set<Capability> features) {
        EnumSet<Capability> ordered = EnumSet.noneOf(Capability.class);
        ordered.addAll(features);
        return changed(copy -> copy.capabilities = Collections.unmodifiableSet(ordered));
    }

    /** Returns the limits. */
    public DeviceLimits limits() {
        return limits;
    }

    /** Sets {@link #limits()}. Queue pairs and regions are limited to 2<sup>22</sup> each. */
    public DeviceProfile limits(DeviceLimits value) {
        check("queuePairs", value.queuePairs(), 0, 1 << 22);
        check("regions", value.regions(), 0, 1 << 22);
        check("readsInitiated", value.readsInitiated(), 0, 255);
        check("readsServed", value.readsServed(), 0, 255);
        return changed(copy -> copy.limits = value);
    }

    private static void check(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be from " + least + " to " + most + ", not " + value);
        }
    }

    private DeviceProfile changed(Consumer<DeviceProfile> change) {
        DeviceProfile copy = new DeviceProfile();
        copy.name = name;
        copy.linkLayer = linkLayer;
        copy.mtu = mtu;
        copy.ports = ports;
        copy.gidGaps = gidGaps;
        copy.placement = placement;
        copy.pinLimitBytes = pinLimitBytes;
        copy.maxInlineBytes = maxInlineBytes;
        copy.capabilities = capabilities;
        copy.limits = limits;
        change.accept(copy);
        return copy;
    }

    @Override
    public String toString() {
        return name;
    }
}
