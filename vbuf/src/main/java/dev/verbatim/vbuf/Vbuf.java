package dev.verbatim.vbuf;

import dev.verbatim.vbuf.bytes.BytesView;
import dev.verbatim.vbuf.sites.UseSites;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.ReceiveQueue;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;
import java.util.List;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A slice of registered memory and its control record: role, rail, content size, owners, and what to post. It belongs
 * to one thread at a time, from {@link VbufPool#acquire} until {@link #release}.
 *
 * <p>Once it is released or its pool is closed, every method but {@code isAcquired} and {@code toString} throws {@code
 * IllegalStateException}. The pool hands the same object out again, and from then on an old reference cannot be told
 * from the new one, though an old {@link #id()} can. With {@linkplain dev.verbatim.verbs.Host#checksHazards() hazard checks} on, each
 * acquisition gets a fresh object, so that every stale use is caught, and no pool takes another's ids for its own.
 */
@SuppressWarnings("EnumOrdinal") // The ordinal never leaves this class; see the field role.
public final class Vbuf {
    /** How many low bits an {@link #id()} takes. The pool ignores the others, so a caller can put a tag there. */
    public static final int ID_BITS = 56;

    static final long ID_MASK = (1L << ID_BITS) - 1;

    /** An id is the slot's index with a count of its uses above it. */
    static final long NEXT_USE = 1L << Integer.SIZE;

    private static final Role[] ROLES = Role.values();
    private static final int FREE = -1;

    private final VbufPool pool;
    private final PinnedMemory memory;
    private final long offset;
    private final MemorySegment slice;
    private long id;

    /** The role's ordinal, or FREE. Unlike a reference, an int is stored without a collector's write barrier. */
    private int role = FREE;

    private int rail;
    private long contentBytes;
    private @Nullable Object connection;
    private @Nullable Object request;
    private @Nullable Descriptor descriptor;
    private @Nullable BytesView view;

    /** Of the slot's present or latest use. Kept only with hazard checks on. */
    UseSites useSites = UseSites.UNKNOWN;

    Vbuf(VbufPool pool, PinnedMemory memory, long offset, MemorySegment slice, long id) {
        this.pool = pool;
        this.memory = memory;
        this.offset = offset;
        this.slice = slice;
        this.id = id;
    }

    /** Returns whether it may be used. */
    public boolean isAcquired() {
        return role != FREE;
    }

    /** Returns the work request id by which {@link VbufPool#find} finds it. Each acquisition has another. */
    public long id() {
        checkAcquired();
        return id;
    }

    /** Returns what it is used for. */
    public Role role() {
        checkAcquired();
        return ROLES[role];
    }

    /**
     * Puts it to another use, as when a received packet is sent on.
     *
     * @throws IllegalArgumentException if that would make or unmake a ring slot
     */
    public Vbuf role(Role newRole) {
        if ((role() == Role.RING_SLOT) != (newRole == Role.RING_SLOT)) {
            throw new IllegalArgumentException(this + " cannot become " + newRole + ": ring slots are not pooled");
        }
        role = newRole.ordinal();
        return this;
    }

    /** Returns its rail. */
    public int rail() {
        checkAcquired();
        return rail;
    }

    /**
     * Moves it to another rail.
     *
     * @throws IndexOutOfBoundsException if there is no such rail
     */
    public Vbuf rail(int newRail) {
        checkAcquired();
        rail = pool.rails().check(newRail);
        return this;
    }

    /** Returns the HCA of its rail. */
    public int hca() {
        return pool.rails().hcaOf(rail());
    }

    /** Returns the size of the slice. */
    public long capacity() {
        checkAcquired();
        return slice.byteSize();
    }

    /** Returns how many of its first bytes are content. It starts at 0, and follows what {@link #bytes()} writes. */
    public long contentBytes() {
        checkAcquired();
        return view != null && view.isOpen() ? view.contentBytes() : contentBytes;
    }

    /**
     * Sets the size of the content, and ends any view from {@link #bytes()}.
     *
     * @throws IndexOutOfBoundsException if it is negative or beyond the capacity
     */
    public Vbuf contentBytes(long bytes) {
        if (bytes < 0 || bytes > capacity()) {
            throw new IndexOutOfBoundsException(bytes + " bytes do not fit a vbuf of " + capacity());
        }
        if (view != null) {
            view.revoke();
        }
        contentBytes = bytes;
        return this;
    }

    /** Returns the connection that owns it, or null if none was set. */
    public @Nullable Object connection() {
        checkAcquired();
        return connection;
    }

    /** Notes the connection that owns it, until it is released. */
    public Vbuf connection(@Nullable Object owner) {
        checkAcquired();
        connection = owner;
        return this;
    }

    /** Returns the request that it serves, or null if none was set. */
    public @Nullable Object request() {
        checkAcquired();
        return request;
    }

    /** Notes the request that it serves, until it is released. */
    public Vbuf request(@Nullable Object served) {
        checkAcquired();
        request = served;
        return this;
    }

    /** Returns the whole slice, without allocating. A segment cannot be revoked: do not keep it past the release. */
    public MemorySegment segment() {
        checkAcquired();
        return slice;
    }

    /**
     * Returns a Chronicle view of the slice that reads the content and writes after it. Further calls return the same
     * view with its positions, until the release or {@link #contentBytes(long)} ends it.
     *
     * <p>An access outside the slice throws {@code BufferUnderflowException} or {@code BufferOverflowException}, and one
     * to a view that has ended {@code IllegalStateException}. The view has no raw address, and counts no references.
     */
    public Bytes<?> bytes() {
        checkAcquired();
        if (view == null) {
            view = new BytesView(pool.checksHazards());
        }
        return view.isOpen() ? view.bytes() : view.forAppending(slice, 0, slice.byteSize(), contentBytes);
    }

    /** Returns {@code region(hca())}. */
    public MemoryRegion region() {
        return memory.region(hca());
    }

    /**
     * Returns the registration that holds the slice on one HCA. A checkpoint replaces that, so ask each time you post.
     *
     * @throws IllegalStateException if the pool is deregistered from that HCA
     */
    public MemoryRegion region(int hca) {
        checkAcquired();
        return memory.region(hca);
    }

    /** Returns where the slice starts in its {@link #region()}. */
    public long offset() {
        checkAcquired();
        return offset;
    }

    /**
     * Makes a put or get move the caller's memory rather than the slice's content.
     *
     * @throws IndexOutOfBoundsException if the range is outside that memory
     * @throws IllegalArgumentException if that is registered on another number of HCAs
     */
    public Vbuf local(PinnedMemory callerMemory, long callerOffset, long bytes) {
        checkAcquired();
        descriptorFor(callerMemory.hcas()).local(callerMemory, callerOffset, bytes);
        return this;
    }

    /**
     * Sets the far end of a put or get. The list, with one region for each HCA, is kept and not copied.
     *
     * @throws IllegalArgumentException if it has another length
     */
    public Vbuf remote(List<RemoteRegion> regions, long remoteOffset) {
        checkAcquired();
        descriptorFor(regions.size()).remote(regions, remoteOffset);
        return this;
    }

    /**
     * Posts the SEND, WRITE or READ of its {@link Role} under its {@link #id()}, with the present keys of its rail's
     * HCA. Throws what {@link QueuePair} describes, too.
     *
     * @return false if the send queue is full
     * @throws IllegalStateException if it is for receiving, or is a put or get with no {@link #remote} range
     */
    public boolean post(QueuePair queuePair, SendFlags flags) {
        return switch (role()) {
            case SEND -> postSend(queuePair, flags);
            case COLLECTIVE ->
                (descriptor != null && descriptor.hasRemote())
                        ? transfer(false, queuePair, flags)
                        : postSend(queuePair, flags);
            case RENDEZVOUS_PUT, ONE_SIDED_PUT, RING_SLOT -> transfer(false, queuePair, flags);
            case RENDEZVOUS_GET, ONE_SIDED_GET -> transfer(true, queuePair, flags);
            case RECEIVE -> throw new IllegalStateException(this + " is for receiving; use postReceive");
        };
    }

    /**
     * Posts the whole slice as a receive, under its {@link #id()}.
     *
     * @return false if the queue is full
     * @throws IllegalStateException if its role is not {@link Role#RECEIVE}
     */
    public boolean postReceive(ReceiveQueue queue) {
        if (role() != Role.RECEIVE) {
            throw new IllegalStateException(this + " is not for receiving; use post, or change its role");
        }
        return queue.postReceive(id, region(), offset, slice.byteSize());
    }

    /** Returns it to its pool, as {@link VbufPool#release} does. */
    public void release() {
        pool.release(this);
    }

    /** Returns a line for the control record, then the content in hexadecimal and ASCII, 16 bytes a row. */
    public String hexDump() {
        return this + "\n" + HexDump.of(slice.asSlice(0, contentBytes()));
    }

    @Override
    public String toString() {
        String state = isAcquired()
                ? role() + ", rail " + rail + ", " + contentBytes() + " of " + capacity() + " bytes"
                : "released";
        return "vbuf " + index() + " (" + state + ")";
    }

    int index() {
        return (int) id;
    }

    boolean isPooledBy(VbufPool candidate) {
        return pool == candidate && role != Role.RING_SLOT.ordinal();
    }

    /** Returns the memory, even while the vbuf is free. */
    MemorySegment slice() {
        return slice;
    }

    void begin(Role newRole, int newRail) {
        role = newRole.ordinal();
        rail = newRail;
    }

    void end() {
        role = FREE;
        id = (id + NEXT_USE) & ID_MASK;
        contentBytes = 0;
        connection = null;
        request = null;
        if (descriptor != null) {
            descriptor.clear();
        }
        if (view != null) {
            view.revoke(useSites);
        }
    }

    /** Returns another object for the same slot, which leaves this one released for good. */
    Vbuf successor() {
        Vbuf next = new Vbuf(pool, memory, offset, slice, id);
        next.useSites = useSites;
        return next;
    }

    IllegalStateException noRemote() {
        return new IllegalStateException(this + " has no remote range; call remote before post");
    }

    private boolean postSend(QueuePair queuePair, SendFlags flags) {
        return queuePair.postSend(id, region(), offset, contentBytes(), flags);
    }

    private boolean transfer(boolean read, QueuePair queuePair, SendFlags flags) {
        if (descriptor == null) {
            throw noRemote();
        }
        return descriptor.post(this, read, queuePair, flags);
    }

    private Descriptor descriptorFor(int hcas) {
        pool.checkHcas(hcas);
        if (descriptor == null) {
            descriptor = new Descriptor();
        }
        return descriptor;
    }

    private void checkAcquired() {
        if (role == FREE) {
            throw new IllegalStateException(
                    "vbuf " + index() + " is used after its release, or after its pool was closed" + useSites);
        }
    }
}
