package dev.verbatim.benchmarks;

import static java.util.Objects.requireNonNull;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The same round trip over Aeron IPC, to a thread that spins. */
@State(Scope.Thread)
public class AeronRoundTrip {
    // The driver takes no part in an IPC message, so it sleeps rather than take a core from the two that do.
    private final MediaDriver driver = MediaDriver.launchEmbedded(new MediaDriver.Context()
            .threadingMode(ThreadingMode.SHARED)
            .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
            .ipcTermBufferLength(1 << 22)
            .dirDeleteOnShutdown(true));
    private final Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(driver.aeronDirectoryName()));
    private final Subscription requestsIn = aeron.addSubscription(CommonContext.IPC_CHANNEL, 1);
    private final Subscription repliesIn = aeron.addSubscription(CommonContext.IPC_CHANNEL, 2);
    private final Publication requestsOut = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, 1);
    private final Publication repliesOut = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, 2);
    private final UnsafeBuffer request = new UnsafeBuffer(ByteBuffer.allocateDirect(SteppedEcho.BYTES));
    private final FragmentHandler ignore = (_, _, _, _) -> {};
    private @Nullable Thread server;

    /** The server spins, so it must not run while it is the other benchmark's turn. */
    @Setup(Level.Iteration)
    public void startServer() {
        server = Thread.ofPlatform().daemon().start(this::serve);
    }

    @TearDown(Level.Iteration)
    public void stopServer() throws InterruptedException {
        requireNonNull(server).interrupt();
        server.join();
    }

    private void serve() {
        FragmentHandler echo = (buffer, offset, length, _) -> offer(repliesOut, buffer, offset, length);
        while (!Thread.currentThread().isInterrupted()) {
            if (requestsIn.poll(echo, 1) == 0) {
                Thread.onSpinWait();
            }
        }
    }

    private static void offer(Publication publication, DirectBuffer buffer, int offset, int length) {
        while (publication.offer(buffer, offset, length) < 0) {
            Thread.onSpinWait();
        }
    }

    @Benchmark
    public void ipc() {
        offer(requestsOut, request, 0, SteppedEcho.BYTES);
        while (repliesIn.poll(ignore, 1) == 0) {
            Thread.onSpinWait();
        }
    }

    @TearDown
    public void close() {
        aeron.close();
        driver.close();
    }
}
