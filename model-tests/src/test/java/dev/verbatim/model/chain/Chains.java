package dev.verbatim.model.chain;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.state.Action;
import net.jqwik.api.state.ActionChain;
import net.jqwik.api.state.Transformer;

/** Turns a model's plain-data actions into jqwik's action chains. */
public final class Chains {
    private Chains() {}

    public static <T> Arbitrary<T> drawn(Function<RandomGenerator, T> draw) {
        return Arbitraries.randomValue(random -> draw.apply(new SplittableRandom(random.nextLong())));
    }

    /**
     * Each link of a chain is a few actions drawn from a seed, so jqwik shrinks a failure by leaving links out.
     *
     * @param start gives the driver that the running try has opened
     */
    public static <D, A> Arbitrary<ActionChain<D>> of(
            Supplier<D> start, Function<RandomGenerator, List<A>> draw, BiConsumer<D, A> apply, int links) {
        Action.Independent<D> action = () -> drawn(draw)
                .map(actions -> Transformer.mutate(
                        actions.toString(), driver -> actions.forEach(each -> apply.accept(driver, each))));
        return ActionChain.startWith(start).withAction(action).withMaxTransformations(links);
    }
}
