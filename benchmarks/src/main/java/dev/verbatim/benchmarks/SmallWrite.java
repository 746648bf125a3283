package dev.verbatim.benchmarks;

import java.nio.ByteBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** 64 bytes through the simulator, and through Agrona's ring. */
@State(Scope.Thread)
public class SmallWrite {
    private static final int BYTES = 64;

    private final SteppedWrite write = new SteppedWrite(BYTES);
    private final OneToOneRingBuffer ring = new OneToOneRingBuffer(
            new UnsafeBuffer(ByteBuffer.allocateDirect((1 << 16) + RingBufferDescriptor.TRAILER_LENGTH)));
    private final UnsafeBuffer source = new UnsafeBuffer(ByteBuffer.allocateDirect(BYTES));
    private final UnsafeBuffer destination = new UnsafeBuffer(ByteBuffer.allocateDirect(BYTES));
    private final MessageHandler copyOut = (_, buffer, index, length) -> destination.putBytes(0, buffer, index, length);

    @Benchmark
    public void simulated() {
        write.run();
    }

    @Benchmark
    public int agrona() {
        ring.write(1, source, 0, BYTES);
        return ring.read(copyOut);
    }
}
