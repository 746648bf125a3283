package dev.verbatim.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Phaser;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;

/** Lets two JVMs run one iteration each, in turn. A JVM connects to ask, is sent a byte to go, and hangs up when done. */
final class Turnstile implements AutoCloseable {
    private final Path directory = Files.createTempDirectory("verbatim-bench");
    private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    private final Phaser bothReady = new Phaser(2);

    Turnstile() throws IOException {
        server.bind(UnixDomainSocketAddress.of(path()));
        Thread.ofVirtual().start(this::serve);
        Thread.ofVirtual().start(this::serve);
    }

    Path path() {
        return directory.resolve("turns");
    }

    /** Lets one JVM go on without the other, which has ended. */
    void stopPairing() {
        bothReady.forceTermination();
    }

    private void serve() {
        while (server.isOpen()) {
            try (SocketChannel visitor = server.accept()) {
                bothReady.arriveAndAwaitAdvance();
                synchronized (this) {
                    visitor.write(ByteBuffer.allocate(1));
                    visitor.read(ByteBuffer.allocate(1));
                }
            } catch (IOException _) {
                // The turnstile was closed; or a JVM died, which JMH reports.
            }
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        Files.delete(path());
        Files.delete(directory);
    }

    /** The other end. It poses as a profiler, which is how JMH lets code run around each iteration of any benchmark. */
    public static final class Visitor implements InternalProfiler {
        private final String path;
        private @Nullable SocketChannel turn;

        public Visitor(String path) {
            this.path = path;
        }

        @Override
        public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
            try {
                turn = SocketChannel.open(UnixDomainSocketAddress.of(path));
                turn.read(ByteBuffer.allocate(1));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public Collection<Result<?>> afterIteration(
                BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
            try {
                if (turn != null) {
                    turn.close();
                }
                return List.of();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public String getDescription() {
            return "takes turns with another JVM";
        }
    }
}
