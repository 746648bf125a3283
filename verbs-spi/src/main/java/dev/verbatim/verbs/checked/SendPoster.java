package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.provider.QueuePairDriver;
import dev.verbatim.verbs.provider.SendRequest;

/** Posts to one send queue. */
final class SendPoster {
    private static final int INLINE = SendFlags.INLINE.bits();

    private final CheckedDomain domain;
    private final QueueGuard guard;
    private final QueuePairDriver driver;
    private final Transport transport;
    private final QueuePairCapacity capacity;
    private final SendRequestBuilder single;
    private final SendRequest[] singleRequest;
    private final int inlineBytes;
    private final boolean plainImmediates;

    // Checked here because devices differ: some refuse an early post but run it later, others do not check at all.
    private QueuePairState lastStep = QueuePairState.RESET;
    private boolean reachedRts;
    private boolean tookEarlyPost;

    // Zero whenever the queue pair takes no plain request, so that the check of the length covers its state too.
    private int mostPlainBytes;

    SendPoster(
            CheckedDomain domain,
            QueueGuard guard,
            QueuePairDriver driver,
            Transport transport,
            QueuePairCapacity capacity) {
        this.domain = domain;
        this.guard = guard;
        this.driver = driver;
        this.transport = transport;
        this.capacity = capacity;
        this.single = new SendRequestBuilder(domain);
        this.singleRequest = new SendRequest[] {single.send};
        this.inlineBytes = capacity.inlineBytes();
        this.plainImmediates = driver.takesPlainImmediates();
    }

    /** Called under the guard. */
    void steppedTo(QueuePairState state) {
        lastStep = state;
        reachedRts = state == QueuePairState.RTS || (reachedRts && state != QueuePairState.RESET);
        mostPlainBytes =
                reachedRts && transport == Transport.RC && capacity.sendScatterEntries() > 0 ? Integer.MAX_VALUE : 0;
    }

    /** ConnectX says that the queue is full where it means this, and a program would wait for room for ever. */
    private boolean explained(boolean posted) {
        if (!reachedRts) {
            if (!posted && !tookEarlyPost) {
                throw new IllegalStateException(
                        "this device takes no sends on a queue pair that failed before it reached RTS");
            }
            tookEarlyPost = true;
        }
        return posted;
    }

    private void ensureTakesSends() {
        if (lastStep.compareTo(QueuePairState.RTS) < 0) {
            throw new IllegalStateException(
                    "a queue pair that was last taken to " + lastStep + " takes no sends; connect it first");
        }
    }

    boolean postSend(long id, MemoryRegion given, long offset, long length, SendFlags flags) {
        boolean entered = guard.beginWork();
        try {
            if (given instanceof CheckedRegion region && isPlain(Opcode.SEND, region, offset, length, flags)) {
                return driver.postPlain(Opcode.SEND, id, flags, region.driver, offset, (int) length, 0, 0);
            }
            start(Opcode.SEND, id);
            return post(given, offset, length, flags);
        } finally {
            guard.endWork(entered);
        }
    }

    /** Posts a WRITE or a READ. */
    boolean postTransfer(
            Opcode opcode,
            long id,
            MemoryRegion given,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            SendFlags flags) {
        boolean entered = guard.beginWork();
        try {
            if (given instanceof CheckedRegion region
                    && isPlain(opcode, region, offset, length, flags)
                    && Checks.fits(remoteOffset, length, remote.length())) {
                long address = remote.address() + remoteOffset;
                return driver.postPlain(opcode, id, flags, region.driver, offset, (int) length, address, remote.key());
            }
            start(opcode, id).target(remote, remoteOffset);
            return post(given, offset, length, flags);
        } finally {
            guard.endWork(entered);
        }
    }

    boolean postSendWithImmediate(
            long id, MemoryRegion given, long offset, long length, int immediate, SendFlags flags) {
        boolean entered = guard.beginWork();
        try {
            if (plainImmediates
                    && given instanceof CheckedRegion region
                    && isPlain(Opcode.SEND, region, offset, length, flags)) {
                return driver.postPlainWithImmediate(
                        Opcode.SEND, id, flags, region.driver, offset, (int) length, 0, 0, immediate);
            }
            start(Opcode.SEND, id).immediate(immediate);
            return post(given, offset, length, flags);
        } finally {
            guard.endWork(entered);
        }
    }

    boolean postWriteWithImmediate(
            long id,
            MemoryRegion given,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            int immediate,
            SendFlags flags) {
        boolean entered = guard.beginWork();
        try {
            if (plainImmediates
                    && given instanceof CheckedRegion region
                    && isPlain(Opcode.WRITE, region, offset, length, flags)
                    && Checks.fits(remoteOffset, length, remote.length())) {
                long address = remote.address() + remoteOffset;
                return driver.postPlainWithImmediate(
                        Opcode.WRITE, id, flags, region.driver, offset, (int) length, address, remote.key(), immediate);
            }
            start(Opcode.WRITE, id).target(remote, remoteOffset);
            single.immediate(immediate);
            return post(given, offset, length, flags);
        } finally {
            guard.endWork(entered);
        }
    }

    /** Returns whether a request is sound and needs no builder. If it is not sound, the builder says why. */
    private boolean isPlain(Opcode opcode, CheckedRegion region, long offset, long length, SendFlags flags) {
        return region.isSoundBuffer(domain, offset, length, mostPlainBytes)
                && ((flags.bits() & INLINE) == 0 || (opcode != Opcode.READ && length <= inlineBytes));
    }

    /** Returns the builder for one request. Called under the guard. */
    SendRequestBuilder start(Opcode opcode, long id) {
        ensureTakesSends();
        return single.begin(opcode, id);
    }

    boolean post(MemoryRegion region, long offset, long length, SendFlags flags) {
        single.addBuffer(region, offset, length);
        single.flags(flags);
        single.seal(transport, capacity);
        single.hold();
        boolean posted = false;
        try {
            posted = driver.postSends(singleRequest, 0, 1) == 1;
            return explained(posted);
        } finally {
            single.release(posted);
        }
    }

    int post(SendBatch given) {
        CheckedSendBatch batch = Checks.ours(CheckedSendBatch.class, given, "batch");
        Checks.sameOwner(batch.domain, domain, "the batch", RequestBuilder.DOMAIN);
        boolean entered = guard.beginWork();
        try {
            ensureTakesSends();
            synchronized (batch) {
                return post(batch.builders);
            }
        } finally {
            guard.endWork(entered);
        }
    }

    private int post(PendingRequests<SendRequestBuilder, SendRequest> builders) {
        int held = 0;
        int posted = 0;
        try {
            for (; held < builders.size(); held++) {
                builders.get(held).seal(transport, capacity);
                builders.get(held).hold();
            }
            posted = held == 0 ? 0 : driver.postSends(builders.requests, builders.first(), held);
            if (held > 0) {
                explained(posted > 0);
            }
            return posted;
        } finally {
            for (int i = 0; i < held; i++) {
                builders.get(i).release(i < posted);
            }
            builders.removeFirst(posted);
        }
    }
}
