package dev.verbatim.fastpath;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.DevicePort;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A key of {@link EndpointConfig}, with its name, default and range. The two ends of a channel may differ in any of them.
 * The description of each gives its default after the semicolon. A <i>rail</i> is one of the queue pairs to a peer.
 *
 * @param <T> the type of its value
 */
public final class Setting<T> {
    static final String PREFIX = "verbatim.fastpath.";
    static final int MAX_RAILS = Wire.MAX_RAILS;
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;
    private static final List<Setting<?>> ALL = new ArrayList<>();

    /** The devices to use, at most 8. By default, the one that the endpoint's first address leads to. */
    public static final Setting<List<DevicePort>> DEVICES =
            new Setting<>("devices", List.of(), Spellings::devices, ports -> {
                require(ports.size() <= MAX_RAILS, "at most " + MAX_RAILS + " devices", ports);
                require(ports.stream().distinct().count() == ports.size(), "without repeats", ports);
                return List.copyOf(ports);
            });

    /** Queue pairs to each peer, a multiple of the devices; 0, the default, is one a device. The smaller end decides. */
    public static final Setting<Integer> RAILS = count("rails", 0, 0, MAX_RAILS);

    /** The most channels that an endpoint has at once; 4096. Further peers are refused. */
    public static final Setting<Integer> MAX_CHANNELS = count("channels.max", 4096, 1, MIB);

    /** The longest message; 1 GiB. The smaller end decides. */
    public static final Setting<Long> MAX_MESSAGE_BYTES = size("message.max", 1L << 30, 0);

    /** Slots in an incoming ring; 16. With 0, rings are neither offered nor accepted. */
    public static final Setting<Integer> RING_SLOTS = count("ring.slots", 16, 0, 1024);

    /** The size of a slot, a multiple of 8, of which a message loses 40 bytes; 4 KiB. */
    public static final Setting<Integer> RING_SLOT_BYTES = alignedSize("ring.slot.size", 4 * KIB, 64, MIB);

    /** Packets from a peer after which it is offered a ring; 10. With 0 it is offered at once. */
    public static final Setting<Integer> RING_THRESHOLD = count("ring.threshold", 10, 0, Integer.MAX_VALUE);

    /** The most incoming rings of an endpoint, offered ones included; 64. */
    public static final Setting<Integer> RING_LIMIT = count("ring.limit", 64, 0, MIB);

    /** How arrivals in incoming rings are detected; {@code AUTO}. */
    public static final Setting<RingArrival> RING_ARRIVAL = choice("ring.arrival", RingArrival.AUTO);

    /** Whether all channels receive through one shared queue a device, if the device has them; true. */
    public static final Setting<Boolean> SHARED_RECEIVES = toggle("receive.shared", true);

    /** Receives that a shared queue starts with; 64. */
    public static final Setting<Integer> SHARED_RECEIVES_INITIAL = count("receive.shared.initial", 64, 1, 64 * KIB);

    /** Receives that a shared queue grows to; 4096. It also caps the initial number. */
    public static final Setting<Integer> SHARED_RECEIVES_MAX = count("receive.shared.max", 4096, 1, 64 * KIB);

    /** Packets that a peer may send by send/receive on each rail before it needs credit; 32. Not a memory window. */
    public static final Setting<Integer> WINDOW = count("receive.window", 32, 1, 4096);

    /** Requests in each rail's send queue; 64, or the device's limit. */
    public static final Setting<Integer> SEND_DEPTH = count("send.depth", 64, 1, 4096);

    /** Packets that may wait for credit on a channel; 16. */
    public static final Setting<Integer> BACKLOG = count("send.backlog", 16, 1, 64 * KIB);

    /** Whether small messages that wait share packets; true. */
    public static final Setting<Boolean> COALESCING = toggle("send.coalescing", true);

    /** The longest packet that is posted inline, if the device can; 128 bytes. */
    public static final Setting<Integer> INLINE_BYTES = alignedSize("send.inline", 128, 0, KIB);

    /** Large sends, and apart from them remote accesses, that may be pending on a channel; 16. */
    public static final Setting<Integer> MAX_PENDING = count("send.pending", 16, 1, 4096);

    /** The size of a buffer, a multiple of 8, of which a message loses 24 bytes; 12 KiB. The smaller end decides. */
    public static final Setting<Integer> BUFFER_BYTES = alignedSize("pool.buffer.size", 12 * KIB, 256, MIB);

    /** Buffers that an endpoint's pool starts with; 80. */
    public static final Setting<Integer> POOL_INITIAL = count("pool.initial", 80, 1, MIB);

    /** Buffers that the pool grows by; 64. */
    public static final Setting<Integer> POOL_GROWTH = count("pool.growth", 64, 1, MIB);

    /** The most buffers in the pool; 0, the default, sets no cap. It also caps the initial number. */
    public static final Setting<Integer> POOL_MAX = count("pool.max", 0, 0, Integer.MAX_VALUE);

    /** How large messages are sent; {@code GET}. */
    public static final Setting<RendezvousMode> RENDEZVOUS = choice("rendezvous.mode", RendezvousMode.GET);

    /** Whether a rendezvous exposes memory by windows, if the devices have them, rather than by registering it; true. */
    public static final Setting<Boolean> MEMORY_WINDOWS = toggle("rendezvous.windows", true);

    /** The length above which a large message is spread over the rails; 16 KiB. */
    public static final Setting<Long> STRIPE_BYTES = size("rendezvous.stripe", 16 * KIB, 0);

    /** The most bytes in one read or write; 4 MiB. */
    public static final Setting<Integer> PIECE_BYTES = alignedSize("rendezvous.piece", 4 * MIB, 64, 1 << 30);

    /** Bytes of large messages that may land on a channel ahead of delivery; 64 MiB. One message always may. */
    public static final Setting<Long> LANDING_BYTES = size("rendezvous.landing", 64 * MIB, 0);

    /**
     * Bytes of its own memory that an endpoint keeps for the large messages of all channels, until they are delivered; 0,
     * the default, is {@link #LANDING_BYTES} but at least 64 MiB, and in a job's mesh no limit.
     * One message may land beyond it, and others wait.
     */
    public static final Setting<Long> LANDING_LIMIT = size("rendezvous.landing.limit", 0, 0);

    /** The most bytes that a group pins; 0, the default, sets no limit. */
    public static final Setting<Long> PIN_LIMIT = size("pin.limit", 0, 0);

    /** Bytes of registrations that stay cached while idle; 256 MiB. */
    public static final Setting<Long> CACHE_BYTES = size("pin.cache", 256 * MIB, 0);

    /** The deadline of sends without one, of accepting a peer and of closing; 30 s. */
    public static final Setting<Duration> TIMEOUT = time("timeout", Duration.ofSeconds(30), Duration.ofMillis(1));

    /** How long a peer may leave probes unanswered; 30 s. With 0, peers are not probed. */
    public static final Setting<Duration> PEER_TIMEOUT = time("peer.timeout", Duration.ofSeconds(30), Duration.ZERO);

    /** How long a waiting thread polls before it sleeps; 200 microseconds. */
    public static final Setting<Duration> SPIN_TIME = time("spin", Duration.ofNanos(200_000), Duration.ZERO);

    private final String name;
    private final T defaultValue;
    private final Function<String, T> parser;
    private final UnaryOperator<T> check;

    private Setting(String suffix, T defaultValue, Function<String, T> parser, UnaryOperator<T> check) {
        this.name = PREFIX + suffix;
        this.defaultValue = defaultValue;
        this.parser = parser;
        this.check = check;
        ALL.add(this);
    }

    /** Returns every setting. */
    public static List<Setting<?>> all() {
        return List.copyOf(ALL);
    }

    /** Returns its name as a system property. In the environment it is in upper case, with underscores. */
    public String name() {
        return name;
    }

    /** Returns its default. */
    public T defaultValue() {
        return defaultValue;
    }

    @Override
    public String toString() {
        return name;
    }

    T parse(String text) {
        return check.apply(parser.apply(text.strip()));
    }

    T checked(T value) {
        return check.apply(requireNonNull(value, name));
    }

    private static Setting<Integer> count(String suffix, int initial, int least, int most) {
        return new Setting<>(suffix, initial, Spellings::count, value -> within(value, least, most));
    }

    private static Setting<Integer> alignedSize(String suffix, int initial, int least, int most) {
        return new Setting<>(
                suffix,
                initial,
                text -> within(Spellings.bytes(text), (long) least, (long) most).intValue(),
                value -> {
                    require(value % Long.BYTES == 0, "a multiple of 8", value);
                    return within(value, least, most);
                });
    }

    private static Setting<Long> size(String suffix, long initial, long least) {
        return new Setting<>(suffix, initial, Spellings::bytes, value -> within(value, least, 1L << 60));
    }

    private static Setting<Duration> time(String suffix, Duration initial, Duration least) {
        return new Setting<>(suffix, initial, Spellings::duration, value -> within(value, least, Duration.ofDays(365)));
    }

    private static Setting<Boolean> toggle(String suffix, boolean initial) {
        return new Setting<>(suffix, initial, Spellings::toggle, UnaryOperator.identity());
    }

    private static <E extends Enum<E>> Setting<E> choice(String suffix, E initial) {
        return new Setting<>(
                suffix, initial, text -> Spellings.choice(initial.getDeclaringClass(), text), UnaryOperator.identity());
    }

    private static <V extends Comparable<V>> V within(V value, V least, V most) {
        require(value.compareTo(least) >= 0 && value.compareTo(most) <= 0, "from " + least + " to " + most, value);
        return value;
    }

    private static void require(boolean holds, String rule, Object value) {
        if (!holds) {
            throw new IllegalArgumentException("it must be " + rule + ", not " + value);
        }
    }
}
