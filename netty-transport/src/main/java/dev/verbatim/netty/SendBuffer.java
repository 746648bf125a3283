package dev.verbatim.netty;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.SendResult;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a channel's flushed writes into messages. Those that fit one packet together are gathered into it. A large registered
 * buffer is lent to the device, and anything else is copied into a block that is.
 *
 * <p>A write succeeds once its buffer is free for other uses: when it has been copied, or when the peer has read it.
 */
final class SendBuffer implements ChannelOutboundBuffer.MessageProcessor {
    static final int LEAST_LENT_BYTES = 32 << 10;

    private static final int MOST_MESSAGE_BYTES = 512 << 10;
    private static final int MOST_GATHERED = 1024;

    private final Channel channel;
    private final RdmaByteBufAllocator blocks;

    /** The writes that have not succeeded, and those of them that have bytes to send. */
    private final ArrayDeque<Write> unconfirmed = new ArrayDeque<>();

    private final ArrayDeque<Write> unsent = new ArrayDeque<>();
    private final ArrayDeque<Loan> loans = new ArrayDeque<>();
    private final List<MemorySegment> parts = new ArrayList<>();

    /** Where the writes come from and are reported to; null once the channel has shut its output down. */
    private @Nullable ChannelOutboundBuffer source;

    /** A block that has been filled, and has found no room yet. */
    private @Nullable ByteBuf staged;

    private long credit;
    private long unsentBytes;
    private long lentBytes;
    private long lastId;
    private int toSkip;
    private boolean sending;

    /** A buffer or a file region, retained. */
    private static final class Write {
        final long size;
        ReferenceCounted message;
        long sent;
        long confirmed;
        boolean lent;

        /** The bytes at its start that a copy leaves out. */
        private long dropped;

        Write(ReferenceCounted message, long size) {
            this.message = message;
            this.size = size;
        }

        /** Returns where in its buffer the next byte to send lies. */
        int next() {
            return ((ByteBuf) message).readerIndex() + (int) (sent - dropped);
        }

        /** Stops using the user's buffer or file, if it can. Returns whether it has. */
        boolean letGo() {
            if ((lent && confirmed < sent) || !(message instanceof ByteBuf buffer)) {
                return !lent && sent == size;
            }
            try {
                message = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(buffer, next(), (int) (size - sent)));
            } catch (OutOfMemoryError tooLarge) {
                return false;
            }
            dropped = sent;
            buffer.release();
            return true;
        }
    }

    /** A pending send, of a block or else of so many of the user's bytes. */
    private static final class Loan {
        final long id;
        final @Nullable ByteBuf block;
        final int userBytes;
        boolean returned;

        Loan(long id, @Nullable ByteBuf block, int userBytes) {
            this.id = id;
            this.block = block;
            this.userBytes = userBytes;
        }
    }

    SendBuffer(Channel channel, RdmaByteBufAllocator blocks) {
        this.channel = channel;
        this.blocks = blocks;
    }

    void grant(int bytes) {
        credit += bytes;
    }

    boolean isEmpty() {
        return unsent.isEmpty() && staged == null;
    }

    void attach(ChannelOutboundBuffer buffer) {
        source = buffer;
    }

    /**
     * Parts from Netty, which is about to fail all that has been flushed. What will be delivered is taken over, and succeeds unless its
     * source is still needed.
     */
    void detach(boolean delivers) {
        ChannelOutboundBuffer flushed = source;
        if (delivers) {
            takeFlushed();
        }
        source = null;
        if (!delivers || flushed == null) {
            return;
        }
        Set<Object> needed = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Write write : unconfirmed) {
            if (!write.letGo()) {
                needed.add(write.message);
            }
        }
        while (!flushed.isEmpty()) {
            var _ = needed.contains(flushed.current())
                    ? flushed.remove(new ClosedChannelException())
                    : flushed.remove();
        }
    }

    private void takeFlushed() {
        if (source != null) {
            toSkip = unconfirmed.size();
            try {
                source.forEachFlushedMessage(this);
            } catch (Exception impossible) {
                throw new IllegalStateException(impossible);
            }
        }
    }

    @Override
    public boolean processMessage(Object message) {
        boolean known =
                toSkip > 0 && sizeOf(message) + (message instanceof FileRegion region ? region.transferred() : 0) > 0;
        if (known) {
            toSkip--;
        } else if (sizeOf(message) > 0) {
            Write write = new Write(((ReferenceCounted) message).retain(), sizeOf(message));
            unconfirmed.add(write);
            unsent.add(write);
            unsentBytes += write.size;
        }
        return true;
    }

    private static long sizeOf(Object message) {
        return message instanceof FileRegion region
                ? region.count() - region.transferred()
                : ((ByteBuf) message).readableBytes();
    }

    /**
     * Sends until there is no more, or no room.
     *
     * @throws IOException if a file region cannot be read
     */
    void send() throws IOException {
        // A write's listener may flush.
        if (sending) {
            return;
        }
        sending = true;
        try {
            while (channel.isOpen()) {
                if (unsent.isEmpty()) {
                    confirm(0);
                    takeFlushed();
                }
                boolean moved = staged != null ? sendStaged(staged) : (!unsent.isEmpty() && credit > 0 && sendNext());
                if (!moved) {
                    return;
                }
            }
        } catch (ChannelException ending) {
            // Its event follows.
        } finally {
            sending = false;
        }
    }

    private boolean sendNext() throws IOException {
        int room = (int) Math.min(Math.min(credit, MOST_MESSAGE_BYTES), channel.maxMessageBytes());
        Write first = unsent.element();
        int ofFirst = (int) Math.min(first.size - first.sent, room);
        if (isLendable(first, ofFirst)) {
            return lend(first, ofFirst);
        }
        // Writes succeed in order.
        if (lentBytes > 0) {
            return false;
        }
        int bytes = (int) Math.min(unsentBytes, room);
        return (bytes <= channel.maxClaimBytes() && first.message instanceof ByteBuf) ? gather(bytes) : stage(bytes);
    }

    private boolean isLendable(Write write, long bytes) {
        return bytes >= LEAST_LENT_BYTES
                && bytes > channel.maxClaimBytes()
                && write.message instanceof ByteBuf buffer
                && buffer.nioBufferCount() == 1
                && RdmaByteBufAllocator.isRegistered(buffer);
    }

    private static MemorySegment view(ByteBuf buffer, int index, int bytes) {
        return MemorySegment.ofBuffer(buffer.nioBuffer(index, bytes));
    }

    private boolean lend(Write write, int bytes) {
        if (!channel.trySend(ByteStream.DATA, view((ByteBuf) write.message, write.next(), bytes), ++lastId)
                .accepted()) {
            return false;
        }
        loans.add(new Loan(lastId, null, bytes));
        write.lent = true;
        lentBytes += bytes;
        credit -= bytes;
        markSent(bytes);
        return true;
    }

    private boolean gather(int most) {
        int bytes = 0;
        for (Write write : unsent) {
            if (bytes == most || parts.size() == MOST_GATHERED || !(write.message instanceof ByteBuf buffer)) {
                break;
            }
            int part = (int) Math.min(write.size - write.sent, most - bytes);
            parts.add(view(buffer, write.next(), part));
            bytes += part;
        }
        try {
            if (!(parts.size() == 1
                            ? channel.trySend(ByteStream.DATA, parts.getFirst())
                            : channel.trySendGathered(ByteStream.DATA, parts, 0))
                    .accepted()) {
                return false;
            }
        } finally {
            parts.clear();
        }
        credit -= bytes;
        markSent(bytes);
        confirm(bytes);
        return true;
    }

    private boolean stage(int most) throws IOException {
        ByteBuf block = blocks.directBuffer(most, most);
        staged = block;
        long before = unsentBytes;
        while (block.isWritable() && !unsent.isEmpty()) {
            Write write = unsent.element();
            long left = write.size - write.sent;
            if (block.isReadable() && isLendable(write, left)) {
                break;
            }
            if (write.message instanceof ByteBuf buffer) {
                int bytes = (int) Math.min(left, block.writableBytes());
                block.writeBytes(buffer, write.next(), bytes);
                markSent(bytes);
            } else {
                // A region may write more or fewer bytes than it counts, as one does that encrypts.
                FileRegion region = (FileRegion) write.message;
                if (region.transferTo(into(block), region.transferred()) <= 0 && sizeOf(region) == left) {
                    throw new IOException("a file region gives no more bytes, though it lacks " + left);
                }
                markSent(left - Math.max(0, sizeOf(region)));
            }
        }
        credit -= block.readableBytes();
        confirm(before - unsentBytes);
        return true;
    }

    private boolean sendStaged(ByteBuf block) {
        SendResult result = channel.trySend(ByteStream.DATA, view(block, 0, block.readableBytes()), ++lastId);
        if (result == SendResult.PENDING) {
            loans.add(new Loan(lastId, block, 0));
        } else if (result == SendResult.SENT) {
            block.release();
        }
        staged = result.accepted() ? null : block;
        return result.accepted();
    }

    private static WritableByteChannel into(ByteBuf block) {
        return new WritableByteChannel() {
            @Override
            public int write(ByteBuffer bytes) {
                int count = Math.min(bytes.remaining(), block.writableBytes());
                block.writeBytes(bytes.slice(bytes.position(), count));
                bytes.position(bytes.position() + count);
                return count;
            }

            @Override
            public boolean isOpen() {
                return true;
            }

            @Override
            public void close() {}
        };
    }

    private void markSent(long bytes) {
        unsentBytes -= bytes;
        for (long left = bytes; left > 0; ) {
            Write write = unsent.element();
            long part = Math.min(left, write.size - write.sent);
            write.sent += part;
            left -= part;
            if (write.sent == write.size) {
                unsent.remove();
            }
        }
    }

    /** Reports so many bytes as written. Any listener may close the channel. */
    private void confirm(long bytes) {
        for (long left = bytes; dropEmptyWrites() && left > 0; ) {
            Write write = unconfirmed.element();
            long part = Math.min(left, write.size - write.confirmed);
            write.confirmed += part;
            left -= part;
            if (source != null) {
                source.progress(part);
            }
            if (write.confirmed == write.size && write.equals(unconfirmed.peek())) {
                unconfirmed.remove().message.release();
                if (source != null) {
                    source.remove();
                }
            }
        }
    }

    /** Completes the empty and the cancelled writes whose turn has come. Returns whether any other is left. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content.
    private boolean dropEmptyWrites() {
        while (source != null
                && source.current() != null
                && (unconfirmed.isEmpty()
                        ? sizeOf(source.current()) == 0
                        : source.current() != unconfirmed.element().message)) {
            source.remove();
        }
        return !unconfirmed.isEmpty();
    }

    void onSendComplete(long id) {
        loans.forEach(loan -> loan.returned |= loan.id == id);
        sending = true;
        try {
            while (!loans.isEmpty() && loans.element().returned) {
                Loan loan = loans.remove();
                if (loan.block != null) {
                    loan.block.release();
                }
                lentBytes -= loan.userBytes;
                confirm(loan.userBytes);
            }
        } finally {
            sending = false;
        }
    }

    /** Gives every buffer back. The device must be done with them. */
    void release() {
        unconfirmed.forEach(write -> write.message.release());
        loans.forEach(loan -> ReferenceCountUtil.release(loan.block));
        ReferenceCountUtil.release(staged);
        unconfirmed.clear();
        unsent.clear();
        loans.clear();
        staged = null;
        source = null;
    }
}
