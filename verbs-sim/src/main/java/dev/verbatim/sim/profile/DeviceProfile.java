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
import java.util.stream.Stream;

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
    private static final int MAX_SUBNETS = 4;
    private static final List<DeviceProfile> BUILT_IN =
            List.of(strict(), infiniBand(), roceWithGidGaps(), outOfOrder());
    private static final List<DeviceProfile> ADAPTERS = Adapters.all();
    private static final List<DeviceProfile> ALL = Stream.of(BUILT_IN, List.of(roceRouted()), ADAPTERS)
            .flatMap(List::stream)
            .toList();

    // Assigned only on a fresh copy, before it is returned.
    private String name = "strict";
    private LinkLayer linkLayer = LinkLayer.ETHERNET;
    private Mtu mtu = Mtu.BYTES_1024;
    private int ports = 1;
    private boolean gidGaps;
    private Placement placement = Placement.UNDECLARED;
    private long pinLimitBytes = Long.MAX_VALUE;
    private int maxInlineBytes = 256;
    private Set<Capability> capabilities =
            Collections.unmodifiableSet(EnumSet.complementOf(EnumSet.of(Capability.GLOBAL_ATOMICS)));
    private Set<Quirk> quirks = Set.of();
    private Rounding rounding = Rounding.EXACT;
    private long maxMessageBytes = 1L << 30;
    private long maxWindowBytes = Long.MAX_VALUE;
    private int subnets = 1;
    private int pageBytes = 4096;
    private int vendorId;
    private int vendorPartId;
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

    /** Returns RoCE with a router between any two hosts, which only the routable v2 GID crosses. */
    public static DeviceProfile roceRouted() {
        return roceWithGidGaps().name("roce-routed").with(Quirk.ROUTED);
    }

    /** Returns the four profiles on which every right program works, the default first. A fuzzer takes these in turn. */
    public static List<DeviceProfile> builtIn() {
        return BUILT_IN;
    }

    /**
     * Returns {@code connectx-ib}, {@code connectx-roce}, {@code e810}, {@code broadcom}, {@code omnipath}, and {@code
     * portable}, which has only what all of them have. They come from the drivers' source, not from measurement.
     */
    public static List<DeviceProfile> adapters() {
        return ADAPTERS;
    }

    /** Returns every profile that has a name: the {@linkplain #builtIn() built-in} ones, {@code roce-routed} and the adapters. */
    public static List<DeviceProfile> all() {
        return ALL;
    }

    /**
     * Returns the profile of that name among {@link #all()}, whatever its case, spaces, dashes and underscores.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static DeviceProfile named(String name) {
        return ALL.stream()
                .filter(profile -> profile.name.equals(name))
                .findFirst()
                .or(() -> ALL.stream()
                        .filter(profile -> letters(profile.name).equals(letters(name)))
                        .findFirst())
                .orElseThrow(
                        () -> new IllegalArgumentException("no profile is named '" + name + "'; there are " + ALL));
    }

    /**
     * Returns the profiles of the group {@code built-in}, {@code adapters} or {@code all}, or else the one of that name.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static List<DeviceProfile> group(String name) {
        return switch (letters(name)) {
            case "builtin" -> BUILT_IN;
            case "adapters" -> ADAPTERS;
            case "all" -> ALL;
            default -> List.of(named(name));
        };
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

    /** Returns the optional features; by default, all but {@link Capability#GLOBAL_ATOMICS}. */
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

    /** Returns whether the device has a quirk; by default it has none. */
    public boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    /** Adds quirks. */
    public DeviceProfile with(Quirk... added) {
        Set<Quirk> more = EnumSet.noneOf(Quirk.class);
        more.addAll(quirks);
        more.addAll(List.of(added));
        return changed(copy -> copy.quirks = more);
    }

    /** Takes quirks away. */
    public DeviceProfile without(Quirk... removed) {
        Set<Quirk> fewer = EnumSet.noneOf(Quirk.class);
        fewer.addAll(quirks);
        fewer.removeAll(List.of(removed));
        return changed(copy -> copy.quirks = fewer);
    }

    /** Returns how the sizes of queues are rounded; not at all by default. */
    public Rounding rounding() {
        return rounding;
    }

    /** Sets {@link #rounding()}. */
    public DeviceProfile rounding(Rounding value) {
        return changed(copy -> copy.rounding = requireNonNull(value, "rounding"));
    }

    /** Returns the longest request, up to 2 GiB; 1 GiB by default. */
    public long maxMessageBytes() {
        return maxMessageBytes;
    }

    /** Sets {@link #maxMessageBytes()}. */
    public DeviceProfile maxMessageBytes(long bytes) {
        check("maxMessageBytes", bytes, 1, 1L << 31);
        return changed(copy -> copy.maxMessageBytes = bytes);
    }

    /** Returns the longest range that a window can be bound to; any by default. */
    public long maxWindowBytes() {
        return maxWindowBytes;
    }

    /** Sets {@link #maxWindowBytes()}. */
    public DeviceProfile maxWindowBytes(long bytes) {
        check("maxWindowBytes", bytes, 0, Long.MAX_VALUE);
        return changed(copy -> copy.maxWindowBytes = bytes);
    }

    /** Returns how many subnets a port has an address in, 1 to 4. On RoCE, only a router leads from one to another. */
    public int subnets() {
        return subnets;
    }

    /** Sets {@link #subnets()}. */
    public DeviceProfile subnets(int count) {
        check("subnets", count, 1, MAX_SUBNETS);
        return changed(copy -> copy.subnets = count);
    }

    /** Returns the host's page size, a power of two from 4 KiB, the default, to 64 KiB. */
    public int pageBytes() {
        return pageBytes;
    }

    /** Sets {@link #pageBytes()}. */
    public DeviceProfile pageBytes(int bytes) {
        check("pageBytes", bytes, 1 << 12, 1 << 16);
        if (Integer.bitCount(bytes) != 1) {
            throw new IllegalArgumentException("pageBytes must be a power of two, not " + bytes);
        }
        return changed(copy -> copy.pageBytes = bytes);
    }

    /** Returns the maker's identifier that the device reports; 0 by default. */
    public int vendorId() {
        return vendorId;
    }

    /** Returns the part number that it reports; 0 by default. */
    public int vendorPartId() {
        return vendorPartId;
    }

    DeviceProfile identity(int vendor, int part) {
        return changed(copy -> {
            copy.vendorId = vendor;
            copy.vendorPartId = part;
        });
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
        copy.quirks = quirks;
        copy.rounding = rounding;
        copy.maxMessageBytes = maxMessageBytes;
        copy.maxWindowBytes = maxWindowBytes;
        copy.subnets = subnets;
        copy.pageBytes = pageBytes;
        copy.vendorId = vendorId;
        copy.vendorPartId = vendorPartId;

        change.accept(copy);
        return copy;
    }

    @Override
    public String toString() {
        return name;
    }
}
