package dev.verbatim.sim;

import dev.verbatim.sim.schedule.Injector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** Draws numbered steps, each from the seed and its number alone, so that leaving one out changes no other. */
final class Workload {
    static final int MAX_STEPS = 100_000;

    private final long seed;
    private final Set<Integer> skipped;
    private final Map<Integer, Object> drawn = new TreeMap<>();
    private int nextNumber;

    Workload(long seed, Set<Integer> skipped) {
        this.seed = seed;
        this.skipped = skipped;
    }

    <T> List<T> draw(int count, Function<RandomGenerator, T> generator) {
        int room = MAX_STEPS - nextNumber;
        if (count < 0 || count > room) {
            throw new IllegalArgumentException("a workload can have from 0 to " + room + " more steps, not " + count);
        }
        List<T> steps = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int number = nextNumber++;
            if (!skipped.contains(number)) {
                T step = generator.apply(new SplittableRandom(Injector.mix(Injector.mix(~seed) + number)));
                steps.add(step);
                drawn.put(number, step);
            }
        }
        return Collections.unmodifiableList(steps);
    }

    Map<Integer, Object> drawn() {
        return Collections.unmodifiableMap(new TreeMap<>(drawn));
    }
}
