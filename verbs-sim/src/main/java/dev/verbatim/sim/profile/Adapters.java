package dev.verbatim.sim.profile;

import static dev.verbatim.sim.profile.Quirk.DIES_WITHOUT_FLUSHING;
import static dev.verbatim.sim.profile.Quirk.FILLS_SMALL_RECEIVES_AT_POLL;
import static dev.verbatim.sim.profile.Quirk.FIXED_TIMERS;
import static dev.verbatim.sim.profile.Quirk.GRANTS_NO_INLINE;
import static dev.verbatim.sim.profile.Quirk.IGNORES_QUEUE_PAIR_RIGHTS;
import static dev.verbatim.sim.profile.Quirk.NOTIFIES_OF_WAITING_COMPLETIONS;
import static dev.verbatim.sim.profile.Quirk.NO_ATOMICS_THROUGH_WINDOWS;
import static dev.verbatim.sim.profile.Quirk.NO_DRAINING;
import static dev.verbatim.sim.profile.Quirk.NO_ESTABLISHED_EVENT;
import static dev.verbatim.sim.profile.Quirk.NO_LAST_RECEIVE_EVENT;
import static dev.verbatim.sim.profile.Quirk.NO_REUSE_AFTER_RESET;
import static dev.verbatim.sim.profile.Quirk.NO_SENDS_WITHOUT_RTS;
import static dev.verbatim.sim.profile.Quirk.NO_UNRELIABLE_CONNECTIONS;
import static dev.verbatim.sim.profile.Quirk.PINS_QUEUES;
import static dev.verbatim.sim.profile.Quirk.REPORTS_OVERRUN_BY_EVENT_ONLY;
import static dev.verbatim.sim.profile.Quirk.SENDS_DATAGRAMS_ABOVE_MTU;
import static dev.verbatim.sim.profile.Quirk.UNCHECKED_BINDS;
import static dev.verbatim.verbs.Capability.ATOMICS;
import static dev.verbatim.verbs.Capability.GLOBAL_ATOMICS;
import static dev.verbatim.verbs.Capability.MEMORY_WINDOWS;
import static dev.verbatim.verbs.Capability.SHARED_RECEIVE_QUEUES;

import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import java.util.List;
import java.util.Set;

/** Profiles of real adapters, from their drivers' source and not from measurement. docs/adapters.md sources each figure. */
final class Adapters {
    private static final int GIB = 1 << 30;

    /** Stands for a count that the firmware decides. */
    private static final int PLENTY = 1 << 16;

    private Adapters() {}

    static List<DeviceProfile> all() {
        return List.of(
                connectX("connectx-ib", 4123).linkLayer(LinkLayer.INFINIBAND).mtu(Mtu.BYTES_4096),
                connectX("connectx-roce", 4125).gidGaps(true),
                e810(),
                broadcom(),
                omniPath(),
                portable());
    }

    private static DeviceProfile adapter(String name) {
        return DeviceProfile.strict().name(name).with(DIES_WITHOUT_FLUSHING, REPORTS_OVERRUN_BY_EVENT_ONLY);
    }

    private static DeviceProfile connectX(String name, int partId) {
        return adapter(name)
                .identity(0x02C9, partId)
                .capabilities(Set.of(ATOMICS, SHARED_RECEIVE_QUEUES, MEMORY_WINDOWS))
                .limits(new DeviceLimits(
                        1 << 17, 8192, 30, 1 << 24, (1 << 22) - 1, 1 << 22, Long.MAX_VALUE, 16, 16, 32_767, 31))
                .rounding(Rounding.CONNECTX)
                .maxInlineBytes(828)
                .maxWindowBytes(2L * GIB)
                .with(
                        PINS_QUEUES,
                        FILLS_SMALL_RECEIVES_AT_POLL,
                        NOTIFIES_OF_WAITING_COMPLETIONS,
                        NO_SENDS_WITHOUT_RTS,
                        NO_DRAINING,
                        UNCHECKED_BINDS,
                        NO_ATOMICS_THROUGH_WINDOWS,
                        SENDS_DATAGRAMS_ABOVE_MTU);
    }

    private static DeviceProfile e810() {
        return adapter("e810")
                .identity(0x8086, 0x1592)
                .capabilities(Set.of())
                .limits(new DeviceLimits(PLENTY, 4063, 13, PLENTY, (1 << 20) - 2, PLENTY, 1L << 45, 255, 127, 0, 0))
                .rounding(Rounding.E810)
                .maxInlineBytes(101)
                .maxMessageBytes(Integer.MAX_VALUE)
                .with(
                        PINS_QUEUES,
                        NO_UNRELIABLE_CONNECTIONS,
                        NO_REUSE_AFTER_RESET,
                        NO_ESTABLISHED_EVENT,
                        FIXED_TIMERS,
                        IGNORES_QUEUE_PAIR_RIGHTS);
    }

    private static DeviceProfile broadcom() {
        return adapter("broadcom")
                .identity(0x14E4, 0x1750)
                .capabilities(Set.of(ATOMICS, GLOBAL_ATOMICS, SHARED_RECEIVE_QUEUES))
                .limits(new DeviceLimits(PLENTY, 4351, 6, PLENTY, (1 << 20) - 1, PLENTY, 1L << 39, 126, 126, 4351, 6))
                .maxInlineBytes(96)
                .gidGaps(true)
                .with(PINS_QUEUES, NO_UNRELIABLE_CONNECTIONS, NO_ESTABLISHED_EVENT, NO_LAST_RECEIVE_EVENT);
    }

    private static DeviceProfile omniPath() {
        return adapter("omnipath")
                .identity(0x1175, 0x24F0)
                .linkLayer(LinkLayer.INFINIBAND)
                .mtu(Mtu.BYTES_4096)
                .capabilities(Set.of(ATOMICS, GLOBAL_ATOMICS, SHARED_RECEIVE_QUEUES))
                .limits(new DeviceLimits(
                        1 << 15, 0x3FFF, 96, 0x1_FFFF, 0x2F_FFFF, 1 << 16, Long.MAX_VALUE, 255, 16, 0x1_FFFF, 128))
                .maxInlineBytes(4096)
                .maxMessageBytes(2L * GIB)
                .with(GRANTS_NO_INLINE);
    }

    /** The least of each limit, and every quirk that takes something away. */
    private static DeviceProfile portable() {
        return adapter("portable")
                // No maker has this identifier. The conformance suite knows the profile by it.
                .identity(0xFF_FFFE, 0)
                .capabilities(Set.of())
                .limits(new DeviceLimits(1 << 15, 4063, 6, PLENTY, (1 << 20) - 2, PLENTY, 1L << 39, 16, 16, 0, 0))
                .maxInlineBytes(96)
                .gidGaps(true)
                .with(
                        PINS_QUEUES,
                        GRANTS_NO_INLINE,
                        FILLS_SMALL_RECEIVES_AT_POLL,
                        NO_UNRELIABLE_CONNECTIONS,
                        NO_REUSE_AFTER_RESET,
                        NO_SENDS_WITHOUT_RTS,
                        NO_DRAINING,
                        NO_ESTABLISHED_EVENT,
                        NO_LAST_RECEIVE_EVENT);
    }
}
