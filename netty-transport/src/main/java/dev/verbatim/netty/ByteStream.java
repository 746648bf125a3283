package dev.verbatim.netty;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.Setting;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ConnectTimeoutException;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A stream of bytes in each direction, over one channel of messages. Like a socket in the kernel, it outlives its Netty channel until
 * what was flushed has been delivered.
 *
 * <p>As in TCP, a receiver grants a window of bytes and takes in all that comes, so that it sees the peer's end even while
 * nobody reads. The first window of the side that connects is in its greeting; that of the other side is its first message.
 */
final class ByteStream {
    static final int DATA = 0x4E44_4154;
    static final int WINDOW = 0x4E57_494E;
    static final int FIN = 0x4E46_494E;

    /** The high half of a greeting: "NTY" and the version. */
    private static final long MAGIC = 0x4E54_5901;

    /** A socket's reads end where its buffer does, and Netty's own tests count on that being at such a multiple. */
    private static final int CUT_BYTES = 1024;

    private static final String FOREIGN = "the peer is not Verbatim's Netty transport, which both ends need";
    private static final String OVERRUN = "the peer has sent beyond its window";

    final Channel channel;
    final SendBuffer output;

    private final RdmaSocketChannel owner;
    private final RdmaIoHandler handler;
    private final int window;

    /** What has come and has not been read. Only the last may be added to. */
    private final ArrayDeque<ByteBuf> received = new ArrayDeque<>();

    private final ArrayDeque<ByteBuf> landing = new ArrayDeque<>();

    /** Bytes that the peer may send, and bytes that have been read since it was last told. */
    private long granted;

    private int owed;
    private boolean greeted;
    private boolean discards;
    private boolean endOfInput;
    private boolean finOwed;
    private boolean closing;
    private long lingersUntil;
    private @Nullable Future<?> linger;
    private @Nullable IOException failure;

    private ByteStream(RdmaSocketChannel owner, RdmaIoHandler handler, Channel channel, int window) {
        this.owner = owner;
        this.handler = handler;
        this.channel = channel;
        this.window = window;
        this.output = new SendBuffer(channel, handler.blocks);
        channel.attach(this);
        handler.streams.add(this);
    }

    static ByteStream connect(
            RdmaSocketChannel owner, RdmaIoHandler handler, InetSocketAddress remote, Duration timeout) {
        int window = owner.config().getReceiveBufferSize();
        ByteStream stream = new ByteStream(
                owner,
                handler,
                handler.endpoint().startConnect(remote, MAGIC << Integer.SIZE | window, timeout),
                window);
        stream.granted = window;
        return stream;
    }

    static ByteStream accept(RdmaSocketChannel owner, RdmaIoHandler handler, Channel channel) {
        ByteStream stream =
                new ByteStream(owner, handler, channel, owner.config().getReceiveBufferSize());
        stream.owed = stream.window;
        stream.greeted = true;
        if (channel.greeting() >>> Integer.SIZE == MAGIC) {
            stream.output.grant((int) channel.greeting());
        } else {
            stream.fail(new ProtocolException(FOREIGN));
        }
        return stream;
    }

    static ByteStream of(Channel channel) {
        return (ByteStream) requireNonNull(channel.attachment());
    }

    boolean isGreeted() {
        return greeted;
    }

    @Nullable
    IOException failure() {
        return failure;
    }

    /** Returns why nothing more can be sent, if that is so. */
    @Nullable
    IOException writeFailure() {
        return failure != null || channel.state() != Channel.State.CLOSED
                ? failure
                : new SocketException("Broken pipe: the peer has closed the connection");
    }

    // ---- Receiving

    MemorySegment land(int tag, long length) {
        if (tag != DATA || length > granted) {
            // Throwing ends the channel, which a Landing may not call.
            failure = new ProtocolException(greeted ? OVERRUN : FOREIGN);
            throw new IllegalStateException(failure);
        }
        granted -= length;
        ByteBuf block = handler.blocks.directBuffer((int) length);
        landing.add(block.writerIndex((int) length));
        return MemorySegment.ofBuffer(block.nioBuffer());
    }

    void onMessage(Message message) {
        try {
            take(message);
        } catch (RuntimeException | OutOfMemoryError failure) {
            // The loop has other channels.
            fail(new IOException("a message could not be taken in", failure));
        }
        if (discards) {
            discardInput();
        }
        owner.wake();
    }

    private void take(Message message) {
        int tag = message.tag();
        if (tag == WINDOW && message.length() == Integer.BYTES && message.getInt(0) > 0) {
            greeted = true;
            output.grant(message.getInt(0));
            send();
        } else if (!greeted || endOfInput || (tag != DATA && tag != FIN)) {
            fail(new ProtocolException(greeted ? "the peer has broken the transport's protocol" : FOREIGN));
        } else if (tag == FIN) {
            endOfInput = true;
        } else if (!landing.isEmpty()
                && message.segment().address()
                        == MemorySegment.ofBuffer(landing.element().nioBuffer()).address()) {
            received.add(landing.remove());
        } else if (message.length() > granted) {
            fail(new ProtocolException(OVERRUN));
        } else if (message.length() > 0) {
            granted -= message.length();
            append(message, (int) message.length());
        }
    }

    private void append(Message message, int length) {
        ByteBuf last = received.peekLast();
        if (last == null || last.writableBytes() < length) {
            last = owner.newReceiveBuffer(length);
            received.add(last);
        }
        message.copyTo(0, MemorySegment.ofBuffer(last.internalNioBuffer(last.writerIndex(), length)), 0, length);
        last.writerIndex(last.writerIndex() + length);
    }

    boolean hasInput() {
        return !received.isEmpty();
    }

    boolean isAtEnd() {
        return endOfInput && received.isEmpty();
    }

    /** Takes up to so many bytes, of which there must be some. Returns null if that has failed the stream. */
    @Nullable
    ByteBuf read(int most) {
        ByteBuf first = received.element();
        int bytes = cut(Math.min(most, first.readableBytes()));
        owed += bytes;
        sendControls();
        ByteBuf taken;
        if (first.readerIndex() == 0 && bytes == first.readableBytes()) {
            return received.remove();
        } else if (bytes < SendBuffer.LEAST_LENT_BYTES) {
            try {
                // A slice could not grow, as a socket's buffer can.
                taken = owner.alloc().ioBuffer(bytes).writeBytes(first, bytes);
            } catch (RuntimeException | OutOfMemoryError failure) {
                fail(new IOException("there is no buffer to read into", failure));
                discardInput();
                return null;
            }
        } else {
            taken = first.readRetainedSlice(bytes);
        }
        if (!first.isReadable()) {
            received.remove().release();
        }
        return taken;
    }

    /** Under hazard checks some reads end early, so that code which takes a read for a message fails its tests. */
    private int cut(int bytes) {
        boolean cuts = bytes > CUT_BYTES
                && handler.host.checksHazards()
                && handler.host.random().nextInt(4) == 0;
        return cuts ? CUT_BYTES * handler.host.random().nextInt(1, Math.ceilDiv(bytes, CUT_BYTES)) : bytes;
    }

    /** Throws away what has come and what will, so that the peer is never held up. */
    void discardInput() {
        discards = true;
        while (hasInput()) {
            owed += received.element().readableBytes();
            received.remove().release();
        }
        sendControls();
    }

    // ---- Sending

    void onSendComplete(long id) {
        output.onSendComplete(id);
        send();
    }

    /** Sends what the window and the channel have room for. */
    void send() {
        sendControls();
        try {
            output.send();
        } catch (IOException unreadable) {
            // What has gone out of that write cannot be taken back.
            fail(unreadable);
        } catch (RuntimeException | OutOfMemoryError failure) {
            fail(new IOException("a write could not be sent", failure));
        }
        if (finOwed || closing) {
            sendControls();
        }
    }

    private void sendControls() {
        try {
            if (owed > window / 4 && channel.isOpen()) {
                byte[] grant = ByteBuffer.allocate(Integer.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(owed)
                        .array();
                if (channel.trySend(WINDOW, grant, 0).accepted()) {
                    granted += owed;
                    owed = 0;
                }
            }
            if (closing && output.isEmpty() && channel.isOpen()) {
                channel.startShutdown(channel.endpoint().config().get(Setting.TIMEOUT));
            } else if (finOwed && output.isEmpty() && channel.isOpen()) {
                finOwed = !channel.trySend(FIN, MemorySegment.NULL).accepted();
            }
        } catch (ChannelException ending) {
            // Its event follows.
        }
    }

    // ---- Ending

    void shutdownOutput() {
        output.detach(willDeliver());
        finOwed = true;
        send();
    }

    private boolean willDeliver() {
        return failure == null && greeted && (channel.isOpen() || channel.state() == Channel.State.CONNECTING);
    }

    /** Ends in order once all has been sent, or by force if that takes longer than the given time. */
    void close(Duration patience) {
        output.detach(willDeliver() && !patience.isZero());
        lingersUntil = handler.host.deadlineAfter(patience);
        closing = true;
        discardInput();
        if (patience.isZero() || !greeted) {
            channel.abort();
        } else if (channel.state() != Channel.State.CLOSED) {
            send();
            if (!owner.eventLoop().isShuttingDown()) {
                linger = owner.eventLoop().schedule(channel::abort, patience.toNanos(), TimeUnit.NANOSECONDS);
            }
        } else {
            output.release();
        }
    }

    long lingersUntil() {
        return lingersUntil;
    }

    private void fail(IOException cause) {
        failure = failure != null ? failure : cause;
        channel.abort();
    }

    void onClosed(@Nullable ChannelException cause) {
        if (cause == null) {
            endOfInput = true;
        } else if (failure == null) {
            failure = translate(cause, greeted);
        }
        if (linger != null) {
            linger.cancel(false);
        }
        end();
        owner.wake();
    }

    /** Gives up all that is left, as the loop has ended and its endpoint with it. */
    void abandon() {
        failure = failure != null ? failure : new SocketException("the event loop has ended");
        received.forEach(ByteBuf::release);
        received.clear();
        end();
    }

    private void end() {
        handler.streams.remove(this);
        landing.forEach(ByteBuf::release);
        landing.clear();
        output.release();
    }

    /** Returns what a socket would throw. */
    static IOException translate(RuntimeException cause, boolean connected) {
        ChannelException.Kind kind =
                cause instanceof ChannelException failed ? failed.kind() : ChannelException.Kind.LOCAL_FAILURE;
        String why = cause.getMessage();
        IOException translated = connected ? broken(kind, why) : refused(kind, why);
        translated.initCause(cause);
        return translated;
    }

    private static IOException broken(ChannelException.Kind kind, @Nullable String why) {
        return switch (kind) {
            case REJECTED, DISCONNECTED -> new SocketException("Connection reset: " + why);
            case UNREACHABLE, TIMED_OUT, PEER_SILENT -> new SocketException("Connection timed out: " + why);
            case PROTOCOL_VIOLATION -> new ProtocolException(why);
            default -> new SocketException(why);
        };
    }

    private static IOException refused(ChannelException.Kind kind, @Nullable String why) {
        return switch (kind) {
            case REJECTED -> new ConnectException("Connection refused: " + why);
            case DISCONNECTED -> new ConnectException("Connection reset: " + why);
            case UNREACHABLE -> new NoRouteToHostException("No route to host: " + why);
            case TIMED_OUT, PEER_SILENT -> new ConnectTimeoutException("connection timed out: " + why);
            case PROTOCOL_VIOLATION -> new ProtocolException(why);
            default -> new ConnectException(why);
        };
    }
}
