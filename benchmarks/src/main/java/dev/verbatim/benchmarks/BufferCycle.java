package dev.verbatim.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.verbs.Host;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Taking a 12 KiB buffer and giving it back. Both run on one of Netty's threads, which its fast path needs. */
@State(Scope.Thread)
@Fork(
        jvmArgsAppend = {
            "-Djmh.executor=CUSTOM",
            "-Djmh.executor.class=dev.verbatim.benchmarks.BufferCycle$NettyThreads",
            "-Dio.netty.leakDetection.level=disabled"
        })
public class BufferCycle {
    /** JMH's worker threads. */
    public static final class NettyThreads extends ThreadPoolExecutor {
        public NettyThreads(int threads, String prefix) {
            super(threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new DefaultThreadFactory(prefix));
        }
    }

    private final Host host = SteppedEcho.calm().build().addHost("a");
    private final VbufPool pool = VbufPool.builder(
                    host, List.of(host.openDevice().createProtectionDomain()))
            .build();
    private final int bytes = (int) pool.vbufBytes();

    @Setup
    public void checkThread() {
        if (!FastThreadLocalThread.currentThreadHasFastThreadLocal()) {
            throw new IllegalStateException("this is not one of Netty's threads");
        }
    }

    @Benchmark
    public Vbuf vbuf() {
        Vbuf vbuf = requireNonNull(pool.acquire(Role.SEND));
        pool.release(vbuf);
        return vbuf;
    }

    @Benchmark
    public boolean netty() {
        return PooledByteBufAllocator.DEFAULT.directBuffer(bytes).release();
    }
}
