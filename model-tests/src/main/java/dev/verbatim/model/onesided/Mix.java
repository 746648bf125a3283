package dev.verbatim.model.onesided;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;

/** How often each kind of step is drawn. */
public final class Mix {
    private enum Kind {
        PUT(34, 34),
        GET(22, 22),
        FETCH_ADD(6, 6),
        COMPARE_SWAP(4, 4),
        AWAIT(2, 2),
        TEST(0, 2),
        FENCE(2, 3),
        AWAIT_ALL(0, 1),
        POLL(0, 1),
        BARRIER(2, 3),
        TRY_LOCK(4, 3),
        LOCK(0, 3),
        UNLOCK(2, 4),
        CONTEND(2, 2),
        RENEW(1, 1),
        VISIT(0, 2),
        BURST(0, 1),
        PIN(0, 1),
        CARVE(0, 1),
        SHORTAGE(0, 3),
        MISUSE(0, 1),
        MISMATCH(0, 2),
        FAIL_ALONE(0, 1),
        HAND_OVER(0, 2),
        INTRUDE(0, 1),
        WATCH(0, 1),
        COMPUTE(0, 1),
        MISS(0, 2),
        STAY_AWAY(0, 2),
        SERVE(0, 1),
        LEAVE(0, 2);

        final int neutralWeight;
        final int usualWeight;

        Kind(int neutralWeight, int usualWeight) {
            this.neutralWeight = neutralWeight;
            this.usualWeight = usualWeight;
        }
    }

    /** Only steps that need no simulation and wait for no timeout. */
    static final Mix NEUTRAL = new Mix(kind -> kind.neutralWeight);

    private final Map<Kind, Integer> weights = new EnumMap<>(Kind.class);
    private final List<Kind> urn = new ArrayList<>();

    private Mix(ToIntFunction<Kind> weightOf) {
        for (Kind kind : Kind.values()) {
            for (int left = weightOf.applyAsInt(kind); left > 0; left--) {
                urn.add(kind);
                weights.merge(kind, 1, Integer::sum);
            }
        }
    }

    /** Draws weights for a simulation. Each kind but the put may be dropped, so that the rest reach states that it would mask. */
    public static Mix random(RandomGenerator random) {
        Generator generator = new Generator(random);
        return new Mix(kind ->
                kind.usualWeight * (kind == Kind.PUT ? generator.pick(1, 2) : generator.pick(0, 0, 1, 1, 2, 4)));
    }

    /** Draws a step. Most operations go between two ranks and start near a few places, so that many overlap. */
    public Step draw(RandomGenerator random) {
        Generator generator = new Generator(random);
        int origin = random.nextBoolean() ? 0 : random.nextInt(60);
        int target = random.nextBoolean() ? 1 : random.nextInt(60);
        int any = random.nextInt(60);
        int offset = random.nextBoolean() ? random.nextInt(1 << 20) : 3000 * random.nextInt(4) + random.nextInt(64);
        int length = random.nextInt(1 << (random.nextBoolean() ? generator.pick(16, 19) : random.nextInt(2, 14)));
        int lock = random.nextInt(Shape.LOCKS);
        int salt = random.nextInt(1 << 16);
        int interrupt = random.nextBoolean() ? 0 : 1 + random.nextInt(1 << random.nextInt(21));
        Step.Memory memory = generator.pick(Step.Memory.values());
        Step.Ending ending =
                generator.oneIn(4) ? generator.pick(Step.Ending.AWAITED, Step.Ending.BLOCKING) : Step.Ending.LATER;
        return switch (urn.get(random.nextInt(urn.size()))) {
            case PUT -> new Step.Put(origin, target, offset, length, memory, salt, ending);
            case GET -> new Step.Get(origin, target, offset, length, memory, ending);
            case FETCH_ADD -> new Step.FetchAdd(origin, target, offset, random.nextLong(), memory, ending);
            case COMPARE_SWAP ->
                new Step.CompareSwap(origin, target, offset, random.nextBoolean(), random.nextLong(), memory, ending);
            case AWAIT -> new Step.Await(origin, any);
            case TEST -> new Step.Test(origin, any);
            case FENCE -> new Step.Fence(origin, target);
            case AWAIT_ALL -> new Step.AwaitAll(origin);
            case POLL -> new Step.Poll(origin);
            case BARRIER -> new Step.Barrier();
            case TRY_LOCK -> new Step.TryLock(origin, lock);
            case LOCK ->
                new Step.Lock(
                        origin,
                        lock,
                        random.nextBoolean() ? any : -1,
                        generator.oneIn(24) ? -1 : generator.pick(0, 1, 20, 150, 420),
                        interrupt);
            case UNLOCK -> new Step.Unlock(origin, lock);
            case CONTEND -> new Step.Contend(lock, random.nextInt(1, 3));
            case RENEW -> new Step.Renew();
            case VISIT -> new Step.Visit(generator.pick(Step.Origin.values()), generator.pick(Pinning.values()), salt);
            case BURST -> new Step.Burst(any, generator.pick(Pinning.values()), random.nextInt(5));
            case PIN -> new Step.Pin(any, length, generator.oneIn(3));
            case CARVE -> new Step.Carve(generator.pick(Sharing.values()), random.nextInt(8), salt);
            case SHORTAGE -> new Step.Shortage(any, generator.pick(Step.Lack.values()), random.nextBoolean());
            case MISUSE -> new Step.Misuse(origin, target);
            case MISMATCH -> new Step.Mismatch(any, random.nextInt(56), random.nextInt(56));
            case FAIL_ALONE -> new Step.FailAlone(any, salt);
            case HAND_OVER -> new Step.HandOver(origin);
            case INTRUDE -> new Step.Intrude(origin);
            case WATCH -> new Step.Watch(any, generator.pick(0, 1, 100, 1200), random.nextBoolean(), interrupt);
            case COMPUTE -> new Step.Compute(any, random.nextBoolean());
            case MISS ->
                new Step.Miss(
                        origin,
                        generator.oneIn(4) ? Step.Waiting.ROOM : generator.pick(Step.Waiting.values()),
                        random.nextBoolean(),
                        interrupt);
            case STAY_AWAY ->
                new Step.StayAway(
                        any, salt, generator.pick(Step.Meeting.values()), generator.pick(Pinning.values()), interrupt);
            case SERVE -> new Step.Serve(any, random.nextBoolean());
            case LEAVE ->
                new Step.Leave(any, generator.pick(Step.Exit.values()), random.nextBoolean(), random.nextBoolean());
        };
    }

    @Override
    public String toString() {
        return weights.toString();
    }
}
