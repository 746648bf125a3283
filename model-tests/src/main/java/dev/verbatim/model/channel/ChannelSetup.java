package dev.verbatim.model.channel;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.RingArrival;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Host;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The settings of a chain's two endpoints, apart from their devices.
 *
 * @param a the side that connects
 * @param b the side that listens
 * @param links how many channels run between them
 */
public record ChannelSetup(DamageHost a, DamageHost b, int links) {
    /** The size of the memory that each end of a link exposes. */
    public static final int EXPOSED_BYTES = 4096;

    /** Each is a name and its choices. */
    private static final List<String> FAR_VALUES = List.of(
            "fastpath.rails 0 8",
            "fastpath.message.max 0 8 300",
            "fastpath.ring.slots 33 1024",
            "fastpath.ring.slot.size 4096",
            "fastpath.ring.threshold 10 2147483647",
            "fastpath.ring.limit 0",
            "fastpath.receive.shared.initial 256",
            "fastpath.receive.shared.max 4096",
            "fastpath.receive.window 32 100",
            "fastpath.send.depth 3 64 4096",
            "fastpath.send.backlog 65536",
            "fastpath.send.inline 8 1024",
            "fastpath.send.pending 4096",
            "fastpath.rendezvous.stripe 1G",
            "fastpath.rendezvous.piece 64 1G",
            "fastpath.rendezvous.landing 1G",
            "fastpath.pool.buffer.size 12k",
            "fastpath.spin 200us",
            "path.mtu 256 512",
            "path.traffic.class 106 255",
            "path.service.level 15",
            "path.hop.limit 1 255",
            "path.retry.count 7",
            "path.rnr.delay 10us 5ms",
            "path.read.depth 1 255");

    /**
     * One endpoint's settings.
     *
     * @param devices how many of its host's devices it uses, 1 or 2
     * @param settings by the names that {@link EndpointConfig#with(Map)} takes
     */
    public record DamageHost(int devices, Map<String, String> settings) {
        /** Copies the settings. */
        public DamageHost {
            settings = Collections.unmodifiableMap(new TreeMap<>(settings));
        }

        /** Returns the settings with the devices of any simulated host. */
        public EndpointConfig simulated() {
            return config(Stream.of("sim0", "sim1"));
        }

        EndpointConfig config(Host host) {
            return config(host.devices().stream().map(DeviceInfo::name));
        }

        private EndpointConfig config(Stream<String> deviceNames) {
            Map<String, String> all = new TreeMap<>(settings);
            all.put(Setting.DEVICES.name(), deviceNames.limit(devices).collect(Collectors.joining(",")));
            return EndpointConfig.defaults().with(all);
        }

        @Override
        public String toString() {
            return devices + " devices, " + settings.toString().replace("verbatim.fastpath.", "");
        }
    }

    /** Draws valid settings for each side, leaning to the smallest of everything. */
    public static ChannelSetup draw(RandomGenerator random) {
        return draw(random, random.nextInt(1, End.LINKS + 1));
    }

    /** Draws them for a number of links. */
    public static ChannelSetup draw(RandomGenerator random, int links) {
        Generator generator = new Generator(random);
        return new ChannelSetup(damageHost(generator, links), damageHost(generator, links), links);
    }

    /** Lifts the caps that only a shared receive queue can live within, for devices that have none. */
    public ChannelSetup withoutSharedQueues() {
        return new ChannelSetup(uncapped(a), uncapped(b), links);
    }

    private static DamageHost uncapped(DamageHost damageHost) {
        Map<String, String> settings = new TreeMap<>(damageHost.settings());
        settings.remove(Setting.POOL_MAX.name(), Integer.toString(2 + damageHost.devices()));
        return new DamageHost(damageHost.devices(), settings);
    }

    /** Draws a variation in which a few settings of one side are far from the smallest, and nothing caps its memory. */
    public ChannelSetup stretch(RandomGenerator random) {
        Generator generator = new Generator(random);
        boolean first = random.nextBoolean();
        DamageHost damageHost = first ? a : b;
        Map<String, String> settings = new TreeMap<>(damageHost.settings());
        settings.remove(Setting.POOL_MAX.name());
        settings.remove(Setting.PIN_LIMIT.name());
        for (int left = generator.pick(1, 3, 8); left > 0; left--) {
            List<String> choices =
                    List.of(FAR_VALUES.get(random.nextInt(FAR_VALUES.size())).split(" ", -1));
            settings.put("verbatim." + choices.getFirst(), choices.get(random.nextInt(1, choices.size())));
        }
        DamageHost stretched = new DamageHost(damageHost.devices(), settings);
        return new ChannelSetup(first ? stretched : a, first ? b : stretched, links);
    }

    private static DamageHost damageHost(Generator generator, int links) {
        int devices = generator.pick(1, 1, 2);
        int rails = devices * generator.pick(1, 2) + (devices == 1 && generator.oneIn(6) ? 1 : 0);
        int window = generator.pick(1, 2, 3, 4, 8);
        int bufferBytes = generator.pick(256, 264, 512, 2048);
        boolean shared = generator.random().nextBoolean();
        int ringSlots = generator.pick(0, 1, 2, 3, 4, 4, 7, 16);
        // Two buffers to send with, each rail's window and control reserve, and the other link's receives for
        // its ring and for fragments.
        int enough = 2 + links * rails * (window + 4) + (links - 1) * (rails * ringSlots + 8);
        int poolMax = generator.pick(0, enough, enough + 3, shared ? 2 + devices : enough);

        Map<String, String> settings = new TreeMap<>();
        BiConsumer<Setting<?>, Object> set = (setting, value) -> settings.put(setting.name(), value.toString());
        set.accept(Setting.RAILS, rails);
        set.accept(Setting.WINDOW, window);
        set.accept(Setting.BUFFER_BYTES, bufferBytes);
        set.accept(Setting.SHARED_RECEIVES, shared);
        set.accept(Setting.SHARED_RECEIVES_INITIAL, generator.pick(1, 2, 16));
        set.accept(Setting.SHARED_RECEIVES_MAX, generator.pick(1, 4, 64, 64));
        set.accept(Setting.POOL_MAX, poolMax);
        set.accept(Setting.POOL_GROWTH, generator.pick(1, 7, 32));
        set.accept(Setting.MAX_MESSAGE_BYTES, generator.pick(20_000, 30_000, 30_000, 30_000, 30_000, 1000));
        set.accept(Setting.RING_SLOTS, ringSlots);
        set.accept(Setting.RING_SLOT_BYTES, generator.pick(64, 128, 136, 512, 2560));
        set.accept(Setting.RING_THRESHOLD, generator.pick(0, 0, 1, 5));
        set.accept(Setting.RING_LIMIT, generator.pick(1, 64, 64));
        set.accept(Setting.RING_ARRIVAL, generator.pick(RingArrival.AUTO, RingArrival.AUTO, RingArrival.IMMEDIATE));
        set.accept(Setting.SEND_DEPTH, generator.pick(1, 2, 5, 32));
        set.accept(Setting.BACKLOG, generator.pick(1, 2, 16));
        set.accept(Setting.COALESCING, !generator.oneIn(3));
        set.accept(Setting.INLINE_BYTES, generator.pick(0, 64, 128));
        set.accept(Setting.MAX_PENDING, generator.pick(1, 2, 16));
        set.accept(Setting.RENDEZVOUS, generator.pick(RendezvousMode.values()));
        set.accept(Setting.MEMORY_WINDOWS, generator.oneIn(2));
        set.accept(Setting.STRIPE_BYTES, generator.pick(0, 1000, 16_384));
        set.accept(Setting.PIECE_BYTES, generator.pick(512, 4096, 1 << 20));
        set.accept(Setting.LANDING_BYTES, generator.pick(0, 10_000, 1 << 20));
        set.accept(Setting.LANDING_LIMIT, generator.pick(0, 0, 0, 1, 20_000));
        set.accept(Setting.CACHE_BYTES, generator.pick(0, 16_384, 1 << 20));
        set.accept(Setting.SPIN_TIME, generator.pick("0ms", "20us"));
        // A probe carries credits, and so would get a stalled channel going again.
        set.accept(Setting.PEER_TIMEOUT, "0s");
        if (generator.oneIn(5)) {
            long pool =
                    PinnedMemory.chargeToAllocate((long) (enough + 3) * Math.ceilDiv(bufferBytes, 64) * 64, devices);
            set.accept(Setting.POOL_INITIAL, enough + 3);
            set.accept(Setting.PIN_LIMIT, pool + (long) devices * EXPOSED_BYTES * generator.pick(0, 2, 8));
        } else {
            set.accept(Setting.POOL_INITIAL, generator.pick(1, 8, 64));
        }
        return new DamageHost(devices, settings);
    }
}
