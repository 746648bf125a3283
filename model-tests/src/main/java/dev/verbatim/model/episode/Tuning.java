package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RingArrival;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.verbs.DevicePort;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One setting goes to an end of its documented range, or just beyond. The first is taken and then works, with messages
 * around every limit; the second is refused by name.
 */
record Tuning(Range range, boolean high, boolean beyond) implements Script {
    /**
     * What the documentation says of a setting.
     *
     * @param step by which its values differ
     * @param affordable the highest value that a seed can run with
     */
    record Range(Setting<?> setting, long least, long most, int step, long affordable) {
        @Override
        public String toString() {
            return setting.name();
        }
    }

    private static final int MIB = 1 << 20;
    private static final long ANY_SIZE = 1L << 60;
    private static final long YEAR = Duration.ofDays(365).toNanos();
    private static final List<Range> RANGES = List.of(
            new Range(Setting.RAILS, 0, 8, 1, 8),
            new Range(Setting.MAX_CHANNELS, 1, MIB, 1, MIB),
            new Range(Setting.MAX_MESSAGE_BYTES, 0, ANY_SIZE, 1, ANY_SIZE),
            new Range(Setting.RING_SLOTS, 0, 1024, 1, 1024),
            new Range(Setting.RING_SLOT_BYTES, 64, MIB, 8, MIB),
            new Range(Setting.RING_THRESHOLD, 0, Integer.MAX_VALUE, 1, Integer.MAX_VALUE),
            new Range(Setting.RING_LIMIT, 0, MIB, 1, MIB),
            new Range(Setting.SHARED_RECEIVES_INITIAL, 1, 65_536, 1, 65_536),
            new Range(Setting.SHARED_RECEIVES_MAX, 1, 65_536, 1, 65_536),
            new Range(Setting.WINDOW, 1, 4096, 1, 512),
            new Range(Setting.SEND_DEPTH, 1, 4096, 1, 4096),
            new Range(Setting.BACKLOG, 1, 65_536, 1, 65_536),
            new Range(Setting.INLINE_BYTES, 0, 1024, 8, 1024),
            new Range(Setting.MAX_PENDING, 1, 4096, 1, 4096),
            new Range(Setting.BUFFER_BYTES, 256, MIB, 8, 32_768),
            new Range(Setting.POOL_INITIAL, 1, MIB, 1, 1024),
            new Range(Setting.POOL_GROWTH, 1, MIB, 1, 1024),
            new Range(Setting.POOL_MAX, 0, Integer.MAX_VALUE, 1, Integer.MAX_VALUE),
            new Range(Setting.STRIPE_BYTES, 0, ANY_SIZE, 1, ANY_SIZE),
            new Range(Setting.PIECE_BYTES, 64, 1 << 30, 8, 1 << 30),
            new Range(Setting.LANDING_BYTES, 0, ANY_SIZE, 1, ANY_SIZE),
            new Range(Setting.LANDING_LIMIT, 0, ANY_SIZE, 1, ANY_SIZE),
            new Range(Setting.PIN_LIMIT, 0, ANY_SIZE, 1, ANY_SIZE),
            new Range(Setting.CACHE_BYTES, 0, ANY_SIZE, 1, ANY_SIZE),
            new Range(Setting.TIMEOUT, 1_000_000, YEAR, 1, YEAR),
            new Range(Setting.PEER_TIMEOUT, 0, YEAR, 1, YEAR),
            new Range(Setting.SPIN_TIME, 0, YEAR, 1, YEAR));

    static Tuning draw(Generator generator) {
        return new Tuning(
                RANGES.get(generator.random().nextInt(RANGES.size())), !generator.oneIn(3), generator.oneIn(4));
    }

    @Override
    public void play(Stage stage) {
        EndpointConfig base = Stage.roomy(stage.nearConfig);
        long edge = high ? range.most() : range.least();
        if (beyond) {
            expectRefused(range.setting(), () -> with(base, edge + (high ? range.step() : -range.step())));
            expectConflictsRefused(base);
            return;
        }
        EndpointConfig changed = with(base, edge);
        boolean same = changed.get(range.setting()).equals(base.get(range.setting()));
        expect("the settings equal those before", changed.equals(base), same);
        expect("the settings print as those before", changed.toString().equals(base.toString()), same);
        expect("a copy's hash", with(base, edge).hashCode(), changed.hashCode());
        if (isTooTight(stage.setup)) {
            return;
        }
        stage.nearConfig = with(base, Math.min(edge, range.affordable()));
        if (stage.profile.placement() != Placement.OUT_OF_ORDER) {
            stage.nearConfig = stage.nearConfig.with(Setting.RING_ARRIVAL, RingArrival.FLAGS);
        }
        Line line = stage.connect();
        expect("RAILS", line.count(Counter.RAILS), (long) Math.min(stage.nearConfig.rails(), stage.farConfig.rails()));
        int packet = Math.min(stage.nearConfig.get(Setting.BUFFER_BYTES), stage.farConfig.get(Setting.BUFFER_BYTES));
        expect("the longest claim", line.channel.maxClaimBytes(), packet - 24);
        for (int length : List.of(0, 24, 25, packet - 24, packet - 23, 20_000)) {
            stage.exchange(line, length);
        }
        if (range.setting().equals(Setting.MAX_MESSAGE_BYTES) && packet > 1024) {
            stage.exchange(line, MIB + 1);
        }
    }

    /** Returns whether the value is right, but leaves the stage too little to go on. */
    private boolean isTooTight(EpisodeSetup setup) {
        return high
                ? setup.hardware() == EpisodeSetup.Hardware.SHORT_QUEUES
                : List.of(Setting.MAX_CHANNELS, Setting.MAX_MESSAGE_BYTES, Setting.TIMEOUT)
                        .contains(range.setting());
    }

    private EndpointConfig with(EndpointConfig config, long value) {
        return config.with(
                range.setting().name(), value + (range.setting().defaultValue() instanceof Duration ? "ns" : ""));
    }

    private static void expectConflictsRefused(EndpointConfig base) {
        List<DevicePort> nine = IntStream.range(0, 9)
                .mapToObj(each -> DevicePort.parse("sim" + each))
                .toList();
        EndpointConfig two = base.with(Setting.RAILS, 0).with(Setting.DEVICES, nine.subList(0, 2));
        expectRefused(Setting.DEVICES, () -> base.with(Setting.DEVICES, nine));
        expectRefused(Setting.DEVICES, () -> two.with(Setting.DEVICES, Collections.nCopies(2, nine.getFirst())));
        expectRefused(Setting.RAILS, () -> two.with(Setting.RAILS, 3));
        expectRefused(Setting.BUFFER_BYTES, () -> base.with(Setting.BUFFER_BYTES, 260));
        expectRefused(Setting.POOL_MAX, () -> base.with(Setting.POOL_MAX, 2));
        expectRefused(Setting.PIN_LIMIT, () -> base.with(Setting.PIN_LIMIT, 1L));
        expectRefused("RNR retry count", () -> base.path(base.path().rnrRetryCount(6)));
        expectRefused("read depth", () -> base.path(base.path().readDepth(0)));
        List<Object> others = List.of(base.path(base.path().hopLimit(9)), base.allocator(Arena::allocate), base.path());
        expect("the settings equal others", others.stream().anyMatch(base::equals), false);
    }

    private static void expectRefused(Object name, Runnable change) {
        String message = String.valueOf(expectThrown("a wrong " + name, IllegalArgumentException.class, change)
                .getMessage());
        expect("'" + message + "' names " + name, message.contains(name.toString()), true);
    }
}
