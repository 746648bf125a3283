package dev.verbatim.model.channel;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.RingArrival;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Dice;
import dev.verbatim.model.chain.End;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Host;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/**
 * The settings of a chain's two endpoints, apart from their devices.
 *
 * @param a the side that connects
 * @param b the side that listens
 * @param links how many channels run between them
 */
public record ChannelSetup(Station a, Station b, int links) {
    /** The size of the memory that each end of a link exposes. */
    public static final int EXPOSED_BYTES = 4096;

    /**
     * One endpoint's settings.
     *
     * @param devices how many of its host's devices it uses, 1 or 2
     * @param settings by the names that {@link EndpointConfig#with(Map)} takes
     */
    public record Station(int devices, Map<String, String> settings) {
        /** Copies the settings. */
        public Station {
            settings = Collections.unmodifiableMap(new TreeMap<>(settings));
        }

        EndpointConfig config(Host host) {
            Map<String, String> all = new TreeMap<>(settings);
            all.put(
                    Setting.DEVICES.name(),
                    host.devices().stream().limit(devices).map(DeviceInfo::name).collect(Collectors.joining(",")));
            return EndpointConfig.defaults().with(all);
        }

        @Override
        public String toString() {
            return devices + " devices, " + settings.toString().replace("verbatim.fastpath.", "");
        }
    }

    /** Draws valid settings for each side, leaning to the smallest of everything. */
    public static ChannelSetup draw(RandomGenerator random) {
        Dice dice = new Dice(random);
        int links = random.nextInt(1, End.LINKS + 1);
        return new ChannelSetup(station(dice, links), station(dice, links), links);
    }

    private static Station station(Dice dice, int links) {
        int devices = dice.pick(1, 1, 2);
        int rails = devices * dice.pick(1, 2) + (devices == 1 && dice.oneIn(6) ? 1 : 0);
        int window = dice.pick(1, 2, 3, 4, 8);
        int bufferBytes = dice.pick(256, 264, 512, 2048);
        boolean shared = dice.random().nextBoolean();
        int ringSlots = dice.pick(0, 1, 2, 3, 4, 4, 7, 16);
        // Two buffers to send with, each rail's window and control reserve, and the other link's receives for
        // its ring and for fragments.
        int enough = 2 + links * rails * (window + 4) + (links - 1) * (rails * ringSlots + 8);
        int poolMax = dice.pick(0, enough, enough + 3, shared ? 2 + devices : enough);

        Map<String, String> settings = new TreeMap<>();
        BiConsumer<Setting<?>, Object> set = (setting, value) -> settings.put(setting.name(), value.toString());
        set.accept(Setting.RAILS, rails);
        set.accept(Setting.WINDOW, window);
        set.accept(Setting.BUFFER_BYTES, bufferBytes);
        set.accept(Setting.SHARED_RECEIVES, shared);
        set.accept(Setting.SHARED_RECEIVES_INITIAL, dice.pick(1, 2, 16));
        set.accept(Setting.SHARED_RECEIVES_MAX, dice.pick(1, 4, 64, 64));
        set.accept(Setting.POOL_MAX, poolMax);
        set.accept(Setting.POOL_GROWTH, dice.pick(1, 7, 32));
        set.accept(Setting.MAX_MESSAGE_BYTES, dice.pick(20_000, 30_000, 30_000, 30_000, 30_000, 1000));
        set.accept(Setting.RING_SLOTS, ringSlots);
        set.accept(Setting.RING_SLOT_BYTES, dice.pick(64, 128, 136, 512, 2560));
        set.accept(Setting.RING_THRESHOLD, dice.pick(0, 0, 1, 5));
        set.accept(Setting.RING_LIMIT, dice.pick(1, 64, 64));
        set.accept(Setting.RING_ARRIVAL, dice.pick(RingArrival.AUTO, RingArrival.AUTO, RingArrival.IMMEDIATE));
        set.accept(Setting.SEND_DEPTH, dice.pick(1, 2, 5, 32));
        set.accept(Setting.BACKLOG, dice.pick(1, 2, 16));
        set.accept(Setting.COALESCING, !dice.oneIn(3));
        set.accept(Setting.INLINE_BYTES, dice.pick(0, 64, 128));
        set.accept(Setting.MAX_PENDING, dice.pick(1, 2, 16));
        set.accept(Setting.RENDEZVOUS, dice.pick(RendezvousMode.values()));
        set.accept(Setting.MEMORY_WINDOWS, dice.oneIn(2));
        set.accept(Setting.STRIPE_BYTES, dice.pick(0, 1000, 16_384));
        set.accept(Setting.PIECE_BYTES, dice.pick(512, 4096, 1 << 20));
        set.accept(Setting.LANDING_BYTES, dice.pick(0, 10_000, 1 << 20));
        set.accept(Setting.CACHE_BYTES, dice.pick(0, 16_384, 1 << 20));
        set.accept(Setting.SPIN_TIME, dice.pick("0ms", "20us"));
        // A probe carries credits, and so would get a stalled channel going again.
        set.accept(Setting.PEER_TIMEOUT, "0s");
        if (dice.oneIn(5)) {
            long pool =
                    PinnedMemory.chargeToAllocate((long) (enough + 3) * Math.ceilDiv(bufferBytes, 64) * 64, devices);
            set.accept(Setting.POOL_INITIAL, enough + 3);
            set.accept(Setting.PIN_LIMIT, pool + (long) devices * EXPOSED_BYTES * dice.pick(0, 2, 8));
        } else {
            set.accept(Setting.POOL_INITIAL, dice.pick(1, 8, 64));
        }
        return new Station(devices, settings);
    }
}
