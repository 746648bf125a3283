package dev.verbatim.fastpath.transport;

import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.SendFlags;
import org.jspecify.annotations.Nullable;

/**
 * The requests in one send queue, counted from the first. A completion retires its own request and all before it. Only
 * those with a listener or a buffer are written down.
 */
public final class SendLog {
    private final Buffers pool;
    private final int depth;
    private final int[] counts;
    private final @Nullable WorkListener[] listeners;
    private final long[] arguments;
    private final @Nullable Vbuf[] buffers;
    private int firstNote;
    private int endOfNotes;
    private int posted;
    private int retired;
    private int unsignalled;
    private int messagesEnd;
    private boolean failed;
    private boolean messageInDoubt;

    SendLog(int depth, Buffers pool) {
        this.pool = pool;
        this.depth = depth;
        int size = Integer.highestOneBit(2 * depth - 1);
        counts = new int[size];
        listeners = new WorkListener[size];
        arguments = new long[size];
        buffers = new Vbuf[size];
    }

    public boolean hasRoom() {
        return posted - retired < depth;
    }

    public boolean isEmpty() {
        return posted == retired;
    }

    /** Returns the count of the next request. */
    int count() {
        return posted;
    }

    /** Returns whether the newest requests would never be retired unless another follows. */
    boolean endsUnsignalled() {
        return unsignalled > 0;
    }

    /** Returns the flags of the next request. Every half queue is signalled, or it would fill up for good. */
    public SendFlags flags(boolean awaited) {
        boolean signalled = awaited || unsignalled + 1 >= depth / 2;
        unsignalled = signalled ? 0 : unsignalled + 1;
        return signalled ? SendFlags.SIGNALED : SendFlags.UNSIGNALED;
    }

    /** Notes the next request, whose buffer it now owns, and returns its count. */
    int add(@Nullable WorkListener listener, long argument, @Nullable Vbuf buffer) {
        assert hasRoom();
        if (listener != null || buffer != null) {
            int at = endOfNotes++ & (counts.length - 1);
            counts[at] = posted;
            listeners[at] = listener;
            arguments[at] = argument;
            buffers[at] = buffer;
        }
        return posted++;
    }

    /** Notes that the newest request carries the user's messages. */
    public void markMessages() {
        messagesEnd = posted;
    }

    /** Returns whether a request with messages failed, or was given up before the peer's device had acknowledged it. */
    public boolean hasMessageInDoubt() {
        return messageInDoubt;
    }

    void retireThrough(int count, boolean succeeded) {
        assert count - posted < 0;
        if (!succeeded) {
            // Even an unsignalled request reports its failure, so those before the first to do so were acknowledged.
            failFrom(count);
        } else if (messagesEnd - count <= 0) {
            // This keeps the two within reach of each other as they wrap.
            messagesEnd = count;
        }
        retired = count - retired >= 0 ? count + 1 : retired;
        while (firstNote != endOfNotes && count - counts[firstNote & (counts.length - 1)] >= 0) {
            int at = firstNote++ & (counts.length - 1);
            WorkListener listener = listeners[at];
            Vbuf buffer = buffers[at];
            listeners[at] = null;
            buffers[at] = null;
            try {
                if (succeeded && listener != null) {
                    listener.completed(arguments[at], buffer);
                }
            } finally {
                if (buffer != null) {
                    pool.release(buffer);
                }
            }
        }
    }

    void abandon() {
        failFrom(retired);
        retireThrough(posted - 1, false);
    }

    private void failFrom(int count) {
        messageInDoubt |= !failed && messagesEnd - count > 0;
        failed = true;
    }
}
