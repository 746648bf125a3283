package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.VerbsException;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Lines to and from a launcher. The socket never blocks, so that an endpoint can go on while a rank waits. */
final class PmiSocket implements AutoCloseable {
    private static final int MAX_LINE_BYTES = 4096;
    private static final Duration FIRST_PAUSE = Duration.ofNanos(50_000);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(10);

    private static final String REDIRECT = "start the JVM with it as standard input: bash -c 'exec java ... <&$PMI_FD'";

    private static final AtomicBoolean INHERITED_TAKEN = new AtomicBoolean();

    private final String place;
    private final SocketChannel socket;
    private final boolean inherited;
    private final ByteBuffer input = ByteBuffer.allocate(MAX_LINE_BYTES);

    private interface Attempt {
        boolean succeeds() throws IOException;
    }

    private PmiSocket(String place, SocketChannel socket, boolean inherited) {
        this.place = place;
        this.socket = socket;
        this.inherited = inherited;
    }

    /** Takes the socket on standard input, which is the one descriptor that portable Java can inherit. */
    static PmiSocket inherit() {
        try {
            if (!(System.inheritedChannel() instanceof SocketChannel socket)) {
                throw new VerbsException(
                        VerbsException.Reason.NOT_SUPPORTED,
                        "the launcher offers PMI on a descriptor (PMI_FD); " + REDIRECT);
            }
            if (INHERITED_TAKEN.getAndSet(true)) {
                throw new IllegalStateException(
                        "this process has joined its launcher's job before, and can do so only once");
            }
            socket.configureBlocking(false);
            return new PmiSocket("PMI_FD", socket, true);
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.UNREACHABLE, "cannot reach the launcher at PMI_FD: " + e.getMessage(), e);
        }
    }

    static PmiSocket connect(LauncherAddress.Port address, Deadline deadline, Waiter waiter) {
        InetSocketAddress remote = deadline.host().resolve(address.toString());
        try {
            PmiSocket opened = new PmiSocket(address.toString(), SocketChannel.open(), false);
            try {
                opened.socket.configureBlocking(false);
                opened.socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
                opened.socket.connect(remote);
                if (!retry(opened.socket::finishConnect, deadline, waiter)) {
                    throw opened.silent(deadline);
                }
                return opened;
            } catch (IOException | RuntimeException e) {
                opened.close();
                throw e;
            }
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.UNREACHABLE,
                    "cannot reach the launcher at " + address + ", which PMI_PORT names: " + e.getMessage(),
                    e);
        }
    }

    void write(String line, Deadline deadline, Waiter waiter) {
        ByteBuffer output = StandardCharsets.US_ASCII.encode(line + "\n");
        Attempt writing = () -> {
            socket.write(output);
            return !output.hasRemaining();
        };
        if (!retryConnected(writing, deadline, waiter)) {
            throw silent(deadline);
        }
    }

    /** Returns the next line, or nothing at the deadline. */
    Optional<PmiLine> read(Deadline deadline, Waiter waiter) {
        if (!retryConnected(this::hasLine, deadline, waiter)) {
            return Optional.empty();
        }
        byte[] line = new byte[lineEnd() + 1];
        input.flip().get(line).compact();
        return Optional.of(new PmiLine(new String(line, StandardCharsets.US_ASCII).strip()));
    }

    VerbsException silent(Deadline deadline) {
        return deadline.missed(
                "the launcher at " + place + " did not answer",
                "check that it speaks PMI-1" + (inherited ? ", and " + REDIRECT : ""));
    }

    private boolean hasLine() throws IOException {
        if (lineEnd() < 0 && socket.read(input) < 0) {
            throw new EOFException("it closed the connection");
        }
        if (lineEnd() < 0 && !input.hasRemaining()) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID, "the launcher sent a line of over " + MAX_LINE_BYTES + " bytes");
        }
        return lineEnd() >= 0;
    }

    private int lineEnd() {
        for (int index = 0; index < input.position(); index++) {
            if (input.get(index) == '\n') {
                return index;
            }
        }
        return -1;
    }

    private boolean retryConnected(Attempt attempt, Deadline deadline, Waiter waiter) {
        try {
            return retry(attempt, deadline, waiter);
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.DISCONNECTED,
                    "lost the launcher at " + place + " (" + e.getMessage() + "); another rank may have failed",
                    e);
        }
    }

    // A host cannot sleep on a socket, so this looks at ever longer intervals.
    private static boolean retry(Attempt attempt, Deadline deadline, Waiter waiter) throws IOException {
        Duration pause = FIRST_PAUSE;
        while (!attempt.succeeds()) {
            Duration left = deadline.remaining();
            if (left.isZero()) {
                return false;
            }
            waiter.await(() -> false, Collections.min(List.of(pause, left)));
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
        return true;
    }

    @Override
    public void close() {
        try {
            if (inherited) {
                // Closing it would make the JDK send standard output and error to /dev/null.
                socket.shutdownOutput();
            } else {
                socket.close();
            }
        } catch (IOException ignored) {
            // The descriptor is gone either way, and nothing was left to send.
        }
    }
}
