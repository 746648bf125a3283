package dev.verbatim.model.pool;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.ObjIntConsumer;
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
    private final Deque<PoolHarness> started = new ArrayDeque<>();
    private Host host;
    private Device device;

    @BeforeProperty
    void open() {
        host = Verbs.open();
        device = host.openDevice();
    }

    @AfterTry
    void closeHarnesses() {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    @AfterProperty
    void close() {
        device.close();
        host.close();
    }

    @Property(tries = 25)
    void thePoolFollowsItsModelThroughGrowthSendsAndCheckpoints(@ForAll("chains") ActionChain<PoolHarness> chain) {
        chain.withInvariant(PoolHarness::check).run();
    }

    @Provide
    Arbitrary<ActionChain<PoolHarness>> chains() {
        return Combinators.combine(upTo(3000), upTo(4), upTo(3), upTo(8), upTo(2), upTo(2), Arbitraries.of(false, true))
                .as((bytes, initial, growth, cap, hcas, rails, threadSafe) ->
                        new PoolShape(bytes, Math.min(initial - 1, cap), growth, cap, hcas, rails, threadSafe))
                .flatMap(shape -> ActionChain.startWith(() -> start(shape))
                        .withAction(6, step("acquire", PoolHarness::acquire))
                        .withAction(3, step("release", PoolHarness::release))
                        .withAction(3, step("send", PoolHarness::send))
                        .withAction(2, step("checkpoint", PoolHarness::checkpoint))
                        .withMaxTransformations(40));
    }

    private PoolHarness start(PoolShape shape) {
        started.push(new PoolHarness(device, shape));
        return started.peek();
    }

    private static Arbitrary<Integer> upTo(int most) {
        return Arbitraries.integers().between(1, most);
    }

    private static Action.Independent<PoolHarness> step(String name, ObjIntConsumer<PoolHarness> step) {
        return () ->
                upTo(100).map(pick -> Transformer.mutate(name + " " + pick, harness -> step.accept(harness, pick)));
    }
}
