package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.ReceiveQueue;
import dev.verbatim.verbs.provider.ReceiveQueueDriver;
import dev.verbatim.verbs.provider.WorkRequest;
import org.jspecify.annotations.Nullable;

/** Posts receives, for a queue pair or a shared queue. */
final class ReceivePoster implements ReceiveQueue {
    private final CheckedDomain domain;
    private final QueueGuard guard;
    private final ReceiveQueueDriver driver;
    private final int scatterEntries;
    private final int mostPlainBytes;
    private final RequestBuilder single;
    private final WorkRequest request = new WorkRequest();
    private final WorkRequest[] singleRequest = {request};
    private @Nullable String refusal;

    ReceivePoster(CheckedDomain domain, QueueGuard guard, ReceiveQueueDriver driver, int scatterEntries) {
        this.domain = domain;
        this.guard = guard;
        this.driver = driver;
        this.scatterEntries = scatterEntries;
        this.mostPlainBytes = scatterEntries > 0 ? Integer.MAX_VALUE : 0;
        this.single = new RequestBuilder(domain, request);
    }

    /** Refuses posts for the given reason, or takes them again with null. Called under the guard. */
    void refuse(@Nullable String reason) {
        refusal = reason;
    }

    private void ensureTakesReceives() {
        if (refusal != null) {
            throw new IllegalStateException(refusal);
        }
    }

    @Override
    public boolean postReceive(long id, MemoryRegion given, long offset, long length) {
        boolean entered = guard.beginWork();
        try {
            ensureTakesReceives();
            if (given instanceof CheckedRegion region && region.isSoundBuffer(domain, offset, length, mostPlainBytes)) {
                request.id = id;
                request.setBuffer(region.address + offset, (int) length, region.localKey);
            } else {
                // The buffer is empty, or else the builder says what is wrong with it.
                single.begin(id);
                single.addBuffer(given, offset, length);
                single.checkBuffers(scatterEntries);
            }
            return driver.postReceives(singleRequest, 0, 1) == 1;
        } finally {
            guard.endWork(entered);
        }
    }

    @Override
    public boolean postReceive(long id) {
        boolean entered = guard.beginWork();
        try {
            ensureTakesReceives();
            single.begin(id);
            return driver.postReceives(singleRequest, 0, 1) == 1;
        } finally {
            guard.endWork(entered);
        }
    }

    @Override
    public int post(ReceiveBatch given) {
        CheckedReceiveBatch batch = Checks.ours(CheckedReceiveBatch.class, given, "batch");
        Checks.sameOwner(batch.domain, domain, "the batch", RequestBuilder.DOMAIN);
        boolean entered = guard.beginWork();
        try {
            ensureTakesReceives();
            synchronized (batch) {
                return post(batch.builders);
            }
        } finally {
            guard.endWork(entered);
        }
    }

    private int post(PendingRequests<RequestBuilder, WorkRequest> builders) {
        int count = builders.size();
        for (int i = 0; i < count; i++) {
            builders.get(i).checkBuffers(scatterEntries);
        }
        int posted = count == 0 ? 0 : driver.postReceives(builders.requests, builders.first(), count);
        builders.removeFirst(posted);
        return posted;
    }
}
