package dev.verbatim.benchmarks;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EndpointGroup;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Pinning and unpinning 64 bytes, beside other pins in the same arena and as many in arenas of their own. */
public class PinCycle {
    private static final int BYTES = 64;

    /** A group with some pins. */
    public abstract static class Pins {
        private final EndpointGroup group =
                EndpointGroup.open(SteppedEcho.calm().build().addHost("a"), EndpointConfig.defaults());
        private final MemorySegment spare;

        @SuppressWarnings("MustBeClosedChecker") // They last as long as the JVM.
        Pins(int count) {
            MemorySegment memory = group.host().openArena().allocate(BYTES * (count + 1L));
            for (long index = 1; index <= count; index++) {
                var _ = group.pin(memory.asSlice(BYTES * index, BYTES));
                var _ = group.pin(group.host().openArena().allocate(BYTES));
            }
            spare = memory.asSlice(0, BYTES);
        }

        final void cycle() {
            group.pin(spare).close();
        }
    }

    /** A thousand of each kind. */
    @State(Scope.Thread)
    public static class Few extends Pins {
        public Few() {
            super(1000);
        }
    }

    /** Ten times as many. */
    @State(Scope.Thread)
    public static class Many extends Pins {
        public Many() {
            super(10_000);
        }
    }

    @Benchmark
    public void few(Few pins) {
        pins.cycle();
    }

    @Benchmark
    public void many(Many pins) {
        pins.cycle();
    }
}
