package dev.verbatim.benchmarks;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** 1 MiB through the simulator, and through one copy. */
@State(Scope.Thread)
public class BulkWrite {
    private static final int BYTES = 1 << 20;
    private static final int PAGE_BYTES = 4096;

    private final SteppedWrite write = new SteppedWrite(BYTES);
    private final MemorySegment source = Arena.ofAuto().allocate(BYTES, PAGE_BYTES);
    private final MemorySegment destination = Arena.ofAuto().allocate(BYTES, PAGE_BYTES);

    @Benchmark
    public void simulated() {
        write.run();
    }

    @Benchmark
    public void copy() {
        MemorySegment.copy(source, 0, destination, 0, BYTES);
    }
}
