package dev.verbatim.linux.uverbs;

import dev.verbatim.linux.abi.UverbsStructs.AsyncEventRecord;
import dev.verbatim.linux.abi.UverbsStructs.CompletionEventRecord;
import dev.verbatim.linux.file.OpenFile;
import dev.verbatim.linux.file.Pipe;
import dev.verbatim.linux.file.Remarks;
import dev.verbatim.verbs.kernel.CStruct;
import dev.verbatim.verbs.provider.ChannelDriver;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A completion channel, or a context's asynchronous events. Each record starts with the program's name for its object. */
final class EventFile implements OpenFile {

    /** Null for asynchronous events. */
    final @Nullable ChannelDriver channel;

    private final Pipe pipe;
    private final CStruct record;
    private final Remarks remarks;
    private Runnable onRelease = () -> {};

    /** One object's events in one file. libibverbs waits at its destruction until as many are acknowledged as were read. */
    static final class Tally {
        private @Nullable EventFile file;
        private long userHandle;
        private int written;

        void attach(EventFile to, long handle) {
            file = to;
            userHandle = handle;
        }

        void post(int type) {
            written += file != null && file.post(userHandle, type) ? 1 : 0;
        }

        /** Takes back the unread events, and returns how many were read. */
        int settle() {
            return file == null || written == 0 ? 0 : written - file.withdraw(userHandle);
        }
    }

    EventFile(Pipe pipe, @Nullable ChannelDriver channel, Remarks remarks) {
        this.pipe = pipe;

        this.channel = channel;
        this.record = channel == null ? AsyncEventRecord.STRUCT : CompletionEventRecord.STRUCT;
        this.remarks = remarks;
    }

    boolean post(long element, int type) {
        MemorySegment event = record.create();
        if (channel == null) {
            AsyncEventRecord.ELEMENT.set(event, element);
            AsyncEventRecord.EVENT_TYPE.set(event, type);
        } else {
            CompletionEventRecord.CQ_HANDLE.set(event, element);
        }
        boolean written = pipe.offer(event);
        if (!written && pipe.isFull()) {
            remarks.warn("events were dropped, as the program had left a mebibyte of them unread");
        }
        return written;
    }

    private int withdraw(long element) {
        MemorySegment unread = pipe.takeBack();
        int withdrawn = 0;
        for (long at = 0; at + record.size() <= unread.byteSize(); at += record.size()) {
            MemorySegment event = unread.asSlice(at, record.size());
            if (AsyncEventRecord.ELEMENT.get(event) == element) {
                withdrawn++;
            } else {
                pipe.offer(event);
            }
        }
        return withdrawn;
    }

    void onRelease(Runnable action) {
        onRelease = action;
    }

    @Override
    public Pipe pipe() {
        return pipe;
    }

    @Override
    public void release() {
        onRelease.run();
    }
}
