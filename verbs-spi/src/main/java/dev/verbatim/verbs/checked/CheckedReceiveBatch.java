package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.provider.WorkRequest;

/** A batch for receive queues. Its monitor keeps a stray thread from changing requests while a driver sizes and copies them. */
final class CheckedReceiveBatch implements ReceiveBatch {
    final CheckedDomain domain;
    final PendingRequests<RequestBuilder, WorkRequest> builders;

    CheckedReceiveBatch(CheckedDomain domain, int capacity) {
        this.domain = domain;
        this.builders = new PendingRequests<>(
                capacity,
                () -> new RequestBuilder(domain, new WorkRequest()),
                RequestBuilder::request,
                WorkRequest[]::new);
    }

    private ReceiveBatch commit() {
        builders.commit();
        return this;
    }

    @Override
    public synchronized ReceiveBatch receive(long id) {
        builders.start().begin(id);
        return commit();
    }

    @Override
    public synchronized ReceiveBatch buffer(MemoryRegion region, long offset, long length) {
        builders.reopen().addBuffer(region, offset, length);
        return commit();
    }

    @Override
    public synchronized ReceiveBatch rawBuffer(long address, long length, int localKey) {
        builders.reopen().addRawBuffer(address, length, localKey);
        return commit();
    }

    @Override
    public synchronized int size() {
        return builders.size();
    }

    @Override
    public synchronized ReceiveBatch clear() {
        builders.removeFirst(builders.size());
        return this;
    }
}
