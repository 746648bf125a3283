package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Two-way traffic of mixed sizes, between ends with random and often tiny settings, with random retention. */
class TrafficProperties {
    private static final List<DeviceProfile> PROFILES = List.of(
            DeviceProfile.strict(),
            DeviceProfile.infiniBand(),
            DeviceProfile.roceWithGidGaps(),
            DeviceProfile.outOfOrder());

    @Property(tries = 100, shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void everyMessageArrivesOnceAndInOrderAndEveryCreditAndBufferReturns(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Simulation sim = Simulation.builder()
                .seed(seed)
                .packetLoss(random.nextInt(4) == 0 ? 0.01 : 0)
                .traceEvents(0)
                .build();
        try (Rig rig = new Rig(sim, PROFILES.get(random.nextInt(PROFILES.size())))) {
            Pair pair = rig.connect(randomConfig(random), randomConfig(random));
            Side client = new Side(rig, pair.client(), pair.out(), random);
            Side server = new Side(rig, pair.server(), pair.in(), random);

            rig.runUntil(() -> {
                client.act();
                server.act();
                return client.hasDelivered(server) && server.hasDelivered(client);
            });
            for (Node node : List.of(pair.client(), pair.server())) {
                node.polled = true;
                node.retained.forEach(RetainedMessage::close);
            }
            rig.runUntil(() -> client.isAtRest(server) && server.isAtRest(client));

            pair.server().assertReceived(client.sizes);
            pair.client().assertReceived(server.sizes);
            pair.out().startShutdown(Rig.TIMEOUT);
            rig.runUntil(() ->
                    !pair.client().closed.isEmpty() && !pair.server().closed.isEmpty());
            assertThat(pair.out().failure()).isEmpty();
            assertThat(pair.in().failure()).isEmpty();
        }
    }

    private static EndpointConfig randomConfig(SplittableRandom random) {
        boolean twoDevices = random.nextBoolean();
        EndpointConfig config = Rig.SMALL
                .with(Setting.DEVICES, twoDevices ? Rig.TWO_DEVICES : List.of())
                .with(Setting.RAILS, twoDevices ? pick(random, 2, 4) : pick(random, 1, 3))
                .with(Setting.BUFFER_BYTES, pick(random, 256, 1024, 4096))
                .with(Setting.RING_SLOTS, pick(random, 0, 1, 2, 3, 16))
                .with(Setting.RING_SLOT_BYTES, pick(random, 64, 256, 4096))
                .with(Setting.RING_THRESHOLD, pick(random, 0, 1, 10))
                .with(Setting.RING_ARRIVAL, pick(random, RingArrival.AUTO, RingArrival.IMMEDIATE))
                .with(Setting.SHARED_RECEIVES, random.nextBoolean())
                .with(Setting.SHARED_RECEIVES_INITIAL, pick(random, 1, 4, 32))
                .with(Setting.WINDOW, pick(random, 1, 2, 5))
                .with(Setting.SEND_DEPTH, pick(random, 1, 2, 5, 64))
                .with(Setting.BACKLOG, pick(random, 1, 4))
                .with(Setting.COALESCING, random.nextBoolean())
                .with(Setting.INLINE_BYTES, pick(random, 0, 128))
                .with(Setting.MAX_PENDING, pick(random, 1, 16))
                .with(Setting.RENDEZVOUS, pick(random, RendezvousMode.values()))
                .with(Setting.MEMORY_WINDOWS, random.nextBoolean())
                .with(Setting.STRIPE_BYTES, pick(random, 0L, 4096L))
                .with(Setting.PIECE_BYTES, pick(random, 512, 1 << 20))
                .with(Setting.LANDING_BYTES, pick(random, 0L, 1L << 20));
        long least = Buffers.least(
                config.get(Setting.SHARED_RECEIVES), twoDevices ? 2 : 1, config.rails(), config.get(Setting.WINDOW));
        return config.with(Setting.POOL_MAX, pick(random, 0, (int) least, (int) least + 5));
    }

    @SafeVarargs
    private static <T> T pick(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static final class Side {
        private final Rig rig;
        private final Node node;
        private final Channel channel;
        private final SplittableRandom random;
        private final int[] sizes;
        private int sent;

        Side(Rig rig, Node node, Channel channel, SplittableRandom random) {
            this.rig = rig;
            this.node = node;
            this.channel = channel;
            this.random = random;
            this.sizes = IntStream.generate(() -> random.nextInt(pick(random, 9, 40, 40, 300, 1500, 12_000)))
                    .limit(random.nextInt(80))
                    .toArray();
            node.reaction = message -> {
                if (random.nextInt(4) == 0) {
                    node.retained.add(message.retain());
                }
            };
        }

        void act() {
            node.polled = random.nextInt(8) > 0;
            if (!node.retained.isEmpty() && random.nextInt(6) == 0) {
                node.retained.remove(random.nextInt(node.retained.size())).close();
            }
            for (int burst = random.nextInt(4); burst > 0 && sent < sizes.length && trySend(); burst--) {
                sent++;
            }
        }

        boolean hasDelivered(Side peer) {
            return peer.node.received.size() == sizes.length;
        }

        /** At rest, what a sender may not use is exactly what its receiver still owes. */
        boolean isAtRest(Side peer) {
            Counters own = channel.counters();
            Counters other = peer.channel.counters();
            return own.get(Counter.RING_CREDITS) + other.get(Counter.RING_OWED) == own.get(Counter.RING_SLOTS)
                    && own.get(Counter.WINDOW_CREDITS) + other.get(Counter.WINDOW_OWED) == own.get(Counter.WINDOW)
                    && node.count(Counter.BUFFERS_IN_USE) == node.count(Counter.BUFFERS_POSTED);
        }

        private boolean trySend() {
            byte[] bytes = Rig.pattern(sent, sizes[sent]);
            if (bytes.length <= channel.maxClaimBytes() && random.nextBoolean()) {
                Claim claim = channel.tryClaim(sent, bytes.length);
                if (claim != null) {
                    claim.put(0, MemorySegment.ofArray(bytes), 0, bytes.length).commit();
                }
                return claim != null;
            }
            return (random.nextInt(4) == 0
                            ? channel.trySend(sent, bytes, sent)
                            : channel.trySend(sent, rig.nativeCopy(bytes), sent))
                    .accepted();
        }
    }
}
