package dev.verbatim.model.chain;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;

/**
 * How often each kind of action is drawn. A mix of its own lets a seed reach states that the other kinds would undo.
 *
 * @param <K> the kinds
 * @param weights of the kinds that occur at all
 */
public record Mix<K>(Map<K, Integer> weights) {
    /** Copies the weights, and keeps their order. */
    public Mix {
        if (weights.isEmpty()) {
            throw new IllegalArgumentException("a mix needs a kind");
        }
        weights = Collections.unmodifiableMap(new LinkedHashMap<>(weights));
    }

    /** Returns the mix in which each kind has its weight, and is left out if that is 0. */
    public static <K> Mix<K> of(K[] kinds, ToIntFunction<K> weight) {
        Map<K, Integer> weights = new LinkedHashMap<>();
        for (K kind : kinds) {
            weights.put(kind, weight.applyAsInt(kind));
        }
        weights.values().removeIf(each -> each == 0);
        return new Mix<>(weights);
    }

    /** Draws a variation, which drops a quarter of the kinds and makes some of the others more common. */
    public Mix<K> vary(RandomGenerator random) {
        Generator generator = new Generator(random);
        K kept = pick(random);
        Map<K, Integer> varied = new LinkedHashMap<>(weights);
        varied.keySet().removeIf(kind -> generator.oneIn(4) && !kind.equals(kept));
        varied.replaceAll((_, weight) -> weight * generator.pick(1, 2, 2, 6));
        return new Mix<>(varied);
    }

    /** Draws a kind. */
    public K pick(RandomGenerator random) {
        int left = random.nextInt(
                weights.values().stream().mapToInt(Integer::intValue).sum());
        for (Map.Entry<K, Integer> entry : weights.entrySet()) {
            left -= entry.getValue();
            if (left < 0) {
                return entry.getKey();
            }
        }
        throw new IllegalStateException("the weights do not add up");
    }

    @Override
    public String toString() {
        return weights.toString();
    }
}
