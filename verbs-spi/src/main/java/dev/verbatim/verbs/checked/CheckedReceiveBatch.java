package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.provider.WorkRequest;

/** A batch for receive queues. Its monitor keeps a stray thread from changing requests while a driver sizes and copies them. */
final class CheckedReceiveBatch implements ReceiveBatch {
    final CheckedDomain domain;
    final Drafts<Draft, WorkRequest> drafts;

    CheckedReceiveBatch(CheckedDomain domain, int capacity) {
        this.domain = domain;
        this.drafts =
                new Drafts<>(capacity, () -> new Draft(domain, new WorkRequest()), Draft::request, WorkRequest[]::new);
    }

    private ReceiveBatch commit() {
        drafts.commit();
        return this;
    }

    @Override
    public synchronized ReceiveBatch receive(long id) {
        drafts.start().begin(id);
        return commit();
    }

    @Override
    public synchronized ReceiveBatch buffer(MemoryRegion region, long offset, long length) {
        drafts.reopen().addBuffer(region, offset, length);
        return commit();
    }

    @Override
    public synchronized ReceiveBatch rawBuffer(long address, long length, int localKey) {
        drafts.reopen().addRawBuffer(address, length, localKey);
        return commit();
    }

    @Override
    public synchronized int size() {
        return drafts.size();
    }

    @Override
    public synchronized ReceiveBatch clear() {
        drafts.removeFirst(drafts.size());
        return this;
    }
}
