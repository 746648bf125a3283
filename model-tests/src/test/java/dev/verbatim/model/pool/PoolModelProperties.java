package dev.verbatim.model.pool;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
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

/** The pools are tiny, since Soft-RoCE is slow to register memory. */
@Tag("neutral")
class PoolModelProperties {
    private final Deque<PoolChain> started = new ArrayDeque<>();
    private Host host;
    private Device device;

    @BeforeProperty
    void open() {
        host = Verbs.open();
        device = host.openDevice();
    }

    @AfterTry
    void closeChains() {
        while (!started.isEmpty()) {
            try (PoolChain chain = started.pop()) {
                chain.finish();
            }
        }
    }

    @AfterProperty
    void close() {
        device.close();
        host.close();
    }

    @Property(tries = 25)
    void thePoolFollowsItsModelThroughGrowthSendsAndCheckpoints(@ForAll("chains") ActionChain<PoolChain> chain) {
        chain.run();
    }

    @Provide
    Arbitrary<ActionChain<PoolChain>> chains() {
        return Combinators.combine(upTo(3000), upTo(4), upTo(3), upTo(8), upTo(2), Arbitraries.of(false, true))
                .as((bytes, initial, growth, cap, rails, threadSafe) ->
                        new PoolShape(bytes, Math.min(initial - 1, cap), growth, cap, rails, threadSafe, false))
                .flatMap(shape -> upTo(2).map(hcas -> new PoolSetup(
                        hcas,
                        Integer.MAX_VALUE,
                        Long.MAX_VALUE,
                        host.checksHazards(),
                        0,
                        false,
                        List.of(shape),
                        List.of())))
                .flatMap(setup -> ActionChain.startWith(() -> start(setup))
                        .withAction(6, step(PoolAction.ACQUIRE))
                        .withAction(3, step(PoolAction.RELEASE))
                        .withAction(3, step(PoolAction.SEND))
                        .withAction(2, step(PoolAction.CHECKPOINT))
                        .withMaxTransformations(40));
    }

    private PoolChain start(PoolSetup setup) {
        started.push(new PoolChain(List.of(device), setup, List::of));
        return started.peek();
    }

    private static Arbitrary<Integer> upTo(int most) {
        return Arbitraries.integers().between(1, most);
    }

    private static Action.Independent<PoolChain> step(PoolAction action) {
        return () ->
                upTo(1000).map(seed -> Transformer.mutate(action + " " + seed, chain -> chain.apply(action, seed)));
    }
}
