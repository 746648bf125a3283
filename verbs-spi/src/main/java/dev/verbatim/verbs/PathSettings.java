package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * How packets travel between two queue pairs. One immutable value serves {@link QueuePair#connect(QueuePairAddress)},
 * the connection manager and the layers above. The two ends agree on the smaller MTU and read depth.
 *
 * {@snippet :
 * PathSettings path = PathSettings.defaults().gid(GidSelector.parse("192.0.2.0/24")).trafficClass(106);
 * }
 *
 * <p>The connection manager takes the MTU, service level and hop limit from the system's route instead. Every method that
 * sets a value throws {@code IllegalArgumentException} if it is out of range.
 */
public final class PathSettings {
    /** The RNR retry count that never gives up. */
    public static final int RNR_RETRY_FOREVER = 7;

    private static final PathSettings DEFAULTS =
            new PathSettings(GidSelector.automatic(), Mtu.BYTES_4096, Map.of(), false);

    private enum Field {
        TRAFFIC_CLASS(0, 0, 255),
        SERVICE_LEVEL(0, 0, 15),
        HOP_LIMIT(64, 1, 255),
        PARTITION_INDEX(0, 0, 0xFFFF),
        ACK_TIMEOUT_CODE(14, 0, 31),
        RETRY_COUNT(6, 0, 7),
        RNR_RETRY_COUNT(RNR_RETRY_FOREVER, 0, 7),
        RNR_DELAY_CODE(12, 0, 31),
        READ_DEPTH(16, 0, 255);

        private final int initial;
        private final int least;
        private final int most;

        Field(int initial, int least, int most) {
            this.initial = initial;
            this.least = least;
            this.most = most;
        }

        String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    private final GidSelector gid;
    private final Mtu maxMtu;
    private final boolean ackTimeoutSet;
    private final Map<Field, Integer> numbers = new EnumMap<>(Field.class);

    private PathSettings(GidSelector gid, Mtu maxMtu, Map<Field, Integer> given, boolean ackTimeoutSet) {
        this.ackTimeoutSet = ackTimeoutSet;
        this.gid = requireNonNull(gid, "gid");
        this.maxMtu = requireNonNull(maxMtu, "maxMtu");
        for (Field field : Field.values()) {
            numbers.put(field, given.getOrDefault(field, field.initial));
        }
    }

    /** Returns the defaults, which each getter states. */
    public static PathSettings defaults() {
        return DEFAULTS;
    }

    /** Returns how the source GID is chosen; automatically by default. */
    public GidSelector gid() {
        return gid;
    }

    /** Sets {@link #gid()}. */
    public PathSettings gid(GidSelector selector) {
        return new PathSettings(selector, maxMtu, numbers, ackTimeoutSet);
    }

    /** Returns the cap on the MTU, which the port and the peer may lower; 4096 by default. */
    public Mtu maxMtu() {
        return maxMtu;
    }

    /** Sets {@link #maxMtu()}. */
    public PathSettings maxMtu(Mtu mtu) {
        return new PathSettings(gid, mtu, numbers, ackTimeoutSet);
    }

    /** Returns the traffic class (on RoCE, DSCP times four plus the ECN bits), 0 to 255; 0 by default. */
    public int trafficClass() {
        return get(Field.TRAFFIC_CLASS);
    }

    /** Sets {@link #trafficClass()}. */
    public PathSettings trafficClass(int value) {
        return with(Field.TRAFFIC_CLASS, value);
    }

    /** Returns the service level, 0 to 15; 0 by default. */
    public int serviceLevel() {
        return get(Field.SERVICE_LEVEL);
    }

    /** Sets {@link #serviceLevel()}. */
    public PathSettings serviceLevel(int value) {
        return with(Field.SERVICE_LEVEL, value);
    }

    /** Returns the hop limit, 1 to 255; 64 by default. */
    public int hopLimit() {
        return get(Field.HOP_LIMIT);
    }

    /** Sets {@link #hopLimit()}. */
    public PathSettings hopLimit(int value) {
        return with(Field.HOP_LIMIT, value);
    }

    /** Returns the index into the port's table of partition keys; 0 by default. */
    public int partitionIndex() {
        return get(Field.PARTITION_INDEX);
    }

    /** Sets {@link #partitionIndex()}. */
    public PathSettings partitionIndex(int value) {
        return with(Field.PARTITION_INDEX, value);
    }

    /**
     * Returns how long a sender waits for an acknowledgement, as one of {@link TimerCodes}; 14 (67 ms) by default. Channels
     * and one-sided memory wait longer, by {@link #outlasting}, unless it has been set.
     */
    public int ackTimeoutCode() {
        return get(Field.ACK_TIMEOUT_CODE);
    }

    /** Sets {@link #ackTimeoutCode()}, 0 to 31; 0 waits for ever. */
    public PathSettings ackTimeoutCode(int code) {
        return with(Field.ACK_TIMEOUT_CODE, code);
    }

    /** Sets {@link #ackTimeoutCode()} to the shortest timeout that is at least as long as the given one. */
    public PathSettings ackTimeout(Duration timeout) {
        return ackTimeoutCode(TimerCodes.ackTimeoutCode(timeout));
    }

    /**
     * Lengthens the timeout so that the retries outlast an outage, unless a timeout has been set or there are no retries.
     * Noticing that a peer is dead takes as much longer.
     */
    public PathSettings outlasting(Duration outage) {
        if (ackTimeoutSet || retryCount() == 0 || outage.isNegative() || outage.isZero()) {
            return this;
        }
        return ackTimeoutCode(Math.max(ackTimeoutCode(), TimerCodes.ackTimeoutCode(outage.dividedBy(retryCount()))));
    }

    /** Returns how often an unanswered packet is sent again, 0 to 7; 6 by default, as Soft-RoCE takes 7 as endless. */
    public int retryCount() {
        return get(Field.RETRY_COUNT);
    }

    /** Sets {@link #retryCount()}. */
    public PathSettings retryCount(int value) {
        return with(Field.RETRY_COUNT, value);
    }

    /** Returns how often a message that finds no receive is sent again, 0 to 7; {@link #RNR_RETRY_FOREVER} by default. */
    public int rnrRetryCount() {
        return get(Field.RNR_RETRY_COUNT);
    }

    /** Sets {@link #rnrRetryCount()}. */
    public PathSettings rnrRetryCount(int value) {
        return with(Field.RNR_RETRY_COUNT, value);
    }

    /** Returns how long a peer that finds no receive waits, as one of {@link TimerCodes}; 12 (0.64 ms) by default. */
    public int rnrDelayCode() {
        return get(Field.RNR_DELAY_CODE);
    }

    /** Sets {@link #rnrDelayCode()}, 0 to 31; 0 is the longest delay. */
    public PathSettings rnrDelayCode(int code) {
        return with(Field.RNR_DELAY_CODE, code);
    }

    /** Sets {@link #rnrDelayCode()} to the shortest delay that is at least as long as the given one. */
    public PathSettings rnrDelay(Duration delay) {
        return rnrDelayCode(TimerCodes.rnrDelayCode(delay));
    }

    /** Returns the cap on READs and atomics in flight, which either device may lower, 0 to 255; 16 by default. */
    public int readDepth() {
        return get(Field.READ_DEPTH);
    }

    /** Sets {@link #readDepth()}. */
    public PathSettings readDepth(int value) {
        return with(Field.READ_DEPTH, value);
    }

    private int get(Field field) {
        return requireNonNull(numbers.get(field));
    }

    private PathSettings with(Field field, int value) {
        Map<Field, Integer> changed = new EnumMap<>(numbers);
        changed.put(field, Ranges.within("the " + field.label(), value, field.least, field.most));
        return new PathSettings(gid, maxMtu, changed, ackTimeoutSet || field == Field.ACK_TIMEOUT_CODE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PathSettings path
                && gid.equals(path.gid)
                && maxMtu == path.maxMtu
                && numbers.equals(path.numbers);
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "PathSettings[", "]");
        text.add("gid " + gid).add("max MTU " + maxMtu.bytes());
        numbers.forEach((field, value) -> text.add(field.label() + " " + value));
        return text.toString();
    }
}
