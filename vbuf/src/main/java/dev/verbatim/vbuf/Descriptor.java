package dev.verbatim.vbuf;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The two ends of a vbuf's WRITE or READ. It holds no keys: those are looked up when posting. */
final class Descriptor {
    private @Nullable PinnedMemory local;
    private long localOffset;
    private long localBytes;
    private @Nullable List<RemoteRegion> remotes;
    private long remoteOffset;

    void local(PinnedMemory memory, long offset, long bytes) {
        Objects.checkFromIndexSize(offset, bytes, memory.length());
        local = memory;
        localOffset = offset;
        localBytes = bytes;
    }

    void remote(List<RemoteRegion> regions, long offset) {
        remotes = regions;
        remoteOffset = offset;
    }

    boolean hasRemote() {
        return remotes != null;
    }

    void clear() {
        local = null;
        remotes = null;
    }

    boolean post(Vbuf vbuf, boolean read, QueuePair queuePair, SendFlags flags) {
        if (remotes == null) {
            throw vbuf.noRemote();
        }
        int hca = vbuf.hca();
        MemoryRegion region = local == null ? vbuf.region(hca) : local.region(hca);
        long offset = local == null ? vbuf.offset() : localOffset;
        long bytes = local == null ? vbuf.contentBytes() : localBytes;
        return read
                ? queuePair.postRead(vbuf.id(), region, offset, bytes, remotes.get(hca), remoteOffset, flags)
                : queuePair.postWrite(vbuf.id(), region, offset, bytes, remotes.get(hca), remoteOffset, flags);
    }
}
