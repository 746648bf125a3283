package dev.verbatim.sim.memory;

import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.RegionDriver;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A registered range. */
public final class SimRegion extends Grant implements RegionDriver {
    public final boolean relaxed;
    final int localKey;
    /** {@code NULL} if the memory is another process's. */
    final MemorySegment memory;

    /** How many buffers of its own host's requests are watched. */
    int loans;

    int boundWindows;
    boolean closed;

    private final HostMemory host;
    private final AddressSpace.@Nullable Span span;
    private final Dma dma;
    private final Set<Hazard> waived = EnumSet.noneOf(Hazard.class);
    private RangeIndex.@Nullable Range<SimRegion> waiver;

    SimRegion(
            Protection domain,
            int index,
            int tag,
            MemorySegment memory,
            AddressSpace.Span span,
            Set<Access> rights,
            Ordering ordering) {
        this(
                domain,
                index,
                tag,
                new SegmentDma(domain.host.scheduler(), memory),
                span.addressOf(memory),
                memory,
                span,
                rights,
                ordering);
    }

    SimRegion(
            Protection domain,
            int index,
            int tag,
            ForeignDma dma,
            long address,
            Set<Access> rights,
            Ordering ordering) {
        this(domain, index, tag, dma, address, MemorySegment.NULL, null, rights, ordering);
    }

    private SimRegion(
            Protection domain,
            int index,
            int tag,
            Dma dma,
            long address,
            MemorySegment memory,
            AddressSpace.@Nullable Span span,
            Set<Access> rights,
            Ordering ordering) {
        super(domain, index, tag, "memory region of " + dma.length() + " bytes");
        this.host = domain.host;
        this.span = span;
        this.relaxed = ordering == Ordering.RELAXED;
        this.memory = memory;
        this.dma = dma;
        this.address = address;
        this.length = dma.length();
        setRights(rights);
        // Most devices make the two keys equal, which hides a program that mixes them up.
        this.localKey = remoteKey ^ 0x80;
    }

    long realAddress() {
        return dma.realAddress();
    }

    /** Returns whether the memory is another process's, which may end at any moment. */
    public boolean isForeign() {
        return span == null;
    }

    boolean isMemoryAlive() {
        return dma.isAlive();
    }

    public void read(long from, byte[] bytes, int position, int count) {
        dma.copy(false, from - address, bytes, position, count);
    }

    /** Reads as the posting thread would, which fails if the memory is confined to another. */
    public void readAsProgram(long offset, byte[] bytes, int count) {
        MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, offset, bytes, 0, count);
    }

    /** Writes behind all that the device has yet to bring into memory. */
    public void write(long to, byte[] bytes, int position, int count) {
        domain.writes.land();
        store(to, bytes, position, count);
    }

    /** Writes as the polling thread does, and so with no regard to the device. */
    public void writeAsProgram(long to, byte[] bytes, int count) {
        dma.copy(true, to - address, bytes, 0, count);
    }

    void store(long to, byte[] bytes, int position, int count) {
        host.loans().beforeDeviceWrite(realAddress() + to - address, count);
        dma.copy(true, to - address, bytes, position, count);
        host.activity().arrived();
    }

    /** Writes straight from another region. Returns false, having done nothing, if either is confined to another thread. */
    public boolean writeFrom(SimRegion source, long from, long to, int count) {
        if (!dma.isDirect() || !source.dma.isDirect()) {
            return false;
        }
        host.loans().beforeDeviceWrite(realAddress() + to - address, count);
        MemorySegment.copy(source.memory, from - source.address, memory, to - address, count);
        host.activity().arrived();
        return true;
    }

    Dma slice(long from, long count) {
        return dma.slice(from - address, count);
    }

    public boolean isUsable() {
        return !closed && isMemoryAlive();
    }

    boolean checks(Hazard hazard) {
        return host.scheduler().hazardReporter.checks(hazard) && !waived.contains(hazard);
    }

    public void raise(Hazard hazard, String description) {
        if (checks(hazard)) {
            host.resources().raise(hazard, description);
        }
    }

    @Override
    public void waive(Hazard hazard) {
        host.scheduler().run(() -> {
            waived.add(hazard);
            if (waiver == null && !closed) {
                waiver = host.loans().waivers.add(realAddress(), length, this);
            }
        });
        if (hazard == Hazard.LEAK) {
            entry.waiveLeak();
        }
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
            if (boundWindows > 0 && !domain.profile.has(Quirk.UNCHECKED_BINDS)) {
                throw new VerbsException(
                        VerbsException.Reason.BUSY, "a window is bound to the region; invalidate or close it first");
            }
            domain.writes.land();
            for (Loan loan : host.loans().of(this)) {
                if (!loan.outOfReach) {
                    raise(
                            Hazard.MEMORY_RELEASED,
                            "a region was closed" + host.scheduler().recorder.callSite() + " under "
                                    + host.loans().name(loan) + "; first wait for its completion, or close its queue");
                }
                loan.end(false);
            }
            host.loans().revoke(this, this);
            closed = true;
            if (waiver != null) {
                host.loans().waivers.remove(waiver);
            }
            domain.revoke(this);
            host.resources().unpin(host.resources().pagesBytes(address, length));
            if (span != null) {
                host.addresses().release(span);
            }
        });
    }
}
