package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.RegionDriver;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.Set;

/** A registered range. */
public final class SimRegion extends Grant implements RegionDriver {
    final int localKey;

    int boundWindows;
    boolean closed;

    private final HostMemory host;
    private final AddressSpace.Span span;
    private final Dma dma;

    SimRegion(Protection domain, int index, int tag, MemorySegment memory, AddressSpace.Span span, Set<Access> rights) {
        super(domain, index, tag);
        this.host = domain.host;
        this.span = span;
        this.dma = new Dma(host.scheduler(), memory);
        this.address = span.addressOf(memory);
        this.length = memory.byteSize();
        this.rights = EnumSet.noneOf(Access.class);
        this.rights.addAll(rights);
        // Most devices make the two keys equal, which hides a program that mixes them up.
        this.localKey = remoteKey ^ 0x80;
    }

    boolean isMemoryAlive() {
        return dma.isAlive();
    }

    public void read(long from, byte[] bytes, int position, int count) {
        dma.copy(false, from - address, bytes, position, count);
    }

    public void write(long to, byte[] bytes, int position, int count) {
        dma.copy(true, to - address, bytes, position, count);
        host.activity().arrived();
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public int localKey() {
        return localKey;
    }

    @Override
    public int remoteKey() {
        return remoteKey;
    }

    @Override
    public void close() {
        host.scheduler().run(() -> {
            if (boundWindows > 0) {
                throw new VerbsException(
                        VerbsException.Reason.BUSY, "a window is bound to the region; invalidate or close it first");
            }
            closed = true;
            domain.revoke(this);
            host.ledger().unpin(Ledger.pagesBytes(address, length));
            host.addresses().release(span);
        });
    }
}
