package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.provider.SendRequest;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A batch for send queues. Its monitor keeps a stray thread from changing requests while a driver sizes and copies them. */
final class CheckedSendBatch implements SendBatch {
    final CheckedDomain domain;
    final PendingRequests<SendRequestBuilder, SendRequest> builders;

    CheckedSendBatch(CheckedDomain domain, int capacity) {
        this.domain = domain;
        this.builders = new PendingRequests<>(
                capacity, () -> new SendRequestBuilder(domain), builder -> builder.send, SendRequest[]::new);
    }

    private SendRequestBuilder start(Opcode opcode, long id) {
        return builders.start().begin(opcode, id);
    }

    private SendBatch commit() {
        builders.commit();
        return this;
    }

    @Override
    public synchronized SendBatch send(long id) {
        start(Opcode.SEND, id);
        return commit();
    }

    @Override
    public synchronized SendBatch write(long id, RemoteRegion remote, long remoteOffset) {
        start(Opcode.WRITE, id).target(remote, remoteOffset);
        return commit();
    }

    @Override
    public synchronized SendBatch rawWrite(long id, long remoteAddress, int remoteKey) {
        start(Opcode.WRITE, id).target(remoteAddress, remoteKey);
        return commit();
    }

    @Override
    public synchronized SendBatch read(long id, RemoteRegion remote, long remoteOffset) {
        start(Opcode.READ, id).target(remote, remoteOffset);
        return commit();
    }

    @Override
    public synchronized SendBatch rawRead(long id, long remoteAddress, int remoteKey) {
        start(Opcode.READ, id).target(remoteAddress, remoteKey);
        return commit();
    }

    @Override
    public synchronized SendBatch fetchAdd(long id, RemoteRegion remote, long remoteOffset, long addend) {
        start(Opcode.FETCH_ADD, id).operands(addend, 0).target(remote, remoteOffset);
        return commit();
    }

    @Override
    public synchronized SendBatch compareSwap(
            long id, RemoteRegion remote, long remoteOffset, long expected, long replacement) {
        start(Opcode.COMPARE_SWAP, id).operands(expected, replacement).target(remote, remoteOffset);
        return commit();
    }

    @Override
    public synchronized SendBatch bind(
            long id, MemoryWindow window, MemoryRegion region, long offset, long length, Set<Access> rights) {
        start(Opcode.BIND_WINDOW, id).bind(window, region, offset, length, rights);
        return commit();
    }

    @Override
    public synchronized SendBatch invalidate(long id, int remoteKey) {
        start(Opcode.INVALIDATE, id).target(0, remoteKey);
        return commit();
    }

    @Override
    public synchronized SendBatch buffer(MemoryRegion region, long offset, long length) {
        builders.reopen().addBuffer(region, offset, length);
        return commit();
    }

    @Override
    public synchronized SendBatch rawBuffer(long address, long length, int localKey) {
        builders.reopen().addRawBuffer(address, length, localKey);
        return commit();
    }

    @Override
    public synchronized SendBatch inline(MemorySegment source, long offset, long length) {
        builders.reopen().addInline(source, offset, length);
        return commit();
    }

    @Override
    public synchronized SendBatch immediate(int value) {
        builders.reopen().immediate(value);
        return commit();
    }

    @Override
    public synchronized SendBatch invalidating(int remoteKey) {
        builders.reopen().invalidating(remoteKey);
        return commit();
    }

    @Override
    public synchronized SendBatch to(AddressHandle destination, int queuePairNumber, int queueKey) {
        builders.reopen().to(destination, queuePairNumber, queueKey);
        return commit();
    }

    @Override
    public synchronized SendBatch flags(SendFlags flags) {
        builders.reopen().flags(flags);
        return commit();
    }

    @Override
    public synchronized int size() {
        return builders.size();
    }

    @Override
    public synchronized SendBatch clear() {
        builders.removeFirst(builders.size());
        return this;
    }
}
