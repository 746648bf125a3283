package dev.verbatim.model.onesided;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.state.Action;
import net.jqwik.api.state.ActionChain;
import net.jqwik.api.state.Transformer;

/** Few and short chains, since each connects all its ranks anew and Soft-RoCE is slow to do that. */
@Tag("neutral")
class OneSidedModelProperties {
    private final Deque<OneSidedHarness> started = new ArrayDeque<>();
    private Host host;

    @BeforeProperty
    void open() {
        host = Verbs.open();
    }

    @AfterTry
    void closeHarnesses() {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    @AfterProperty
    void close() {
        host.close();
    }

    @Property(tries = 2)
    void ranksFollowTheModelOnOneHca(@ForAll("onOne") ActionChain<OneSidedHarness> chain) {
        chain.withInvariant(OneSidedHarness::check).run().finish();
    }

    @Property(tries = 2)
    void ranksFollowTheModelOnTwoHcas(@ForAll("onTwo") ActionChain<OneSidedHarness> chain) {
        chain.withInvariant(OneSidedHarness::check).run().finish();
    }

    @Provide
    Arbitrary<ActionChain<OneSidedHarness>> onOne() {
        return chains(1);
    }

    @Provide
    Arbitrary<ActionChain<OneSidedHarness>> onTwo() {
        return chains(2);
    }

    private Arbitrary<ActionChain<OneSidedHarness>> chains(int hcas) {
        Action.Independent<OneSidedHarness> step = () -> Arbitraries.randomValue(Step::random)
                .map(drawn -> Transformer.mutate(drawn.toString(), harness -> harness.apply(drawn)));
        return Arbitraries.randomValue(random -> Shape.random(random, hcas))
                .flatMap(shape -> ActionChain.startWith(() -> start(shape))
                        .withAction(step)
                        .withMaxTransformations(40));
    }

    private OneSidedHarness start(Shape shape) {
        started.push(new OneSidedHarness(shape, _ -> host, Duration.ofSeconds(60)));
        return started.peek();
    }
}
