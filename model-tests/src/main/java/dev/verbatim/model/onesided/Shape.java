package dev.verbatim.model.onesided;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The ranks and the one window of a workload. A rank's part has lock words at its start, two regions that a lock guards at
 * its end, and free data between them.
 *
 * @param regions how many regions the free data spans
 * @param firehosesPerPeer about how many whole regions each peer may keep pinned
 * @param hasOwnAllocator whether memory comes from an allocator that does not zero it
 */
public record Shape(
        int ranks,
        int hcas,
        int railsPerHca,
        Kind kind,
        int regionBytes,
        int regions,
        int firehosesPerPeer,
        int bounceBytes,
        boolean registersOnTheFly,
        int maxPending,
        Budgets budgets,
        boolean hasOwnAllocator) {

    /** The kinds of window. A heap is shared among the ranks that have the same host. */
    public enum Kind {
        PINNED,
        FIREHOSE,
        HEAP
    }

    /** Which of the budgets for pinned memory are set. */
    public enum Budgets {
        EXPLICIT,
        /** Only the pin limit. */
        DERIVED,
        UNLIMITED
    }

    /** The size from which its own allocator fails. */
    static final long REFUSED_BYTES = 1L << 30;

    /** The locks. Their words are on rank 0, and each guards the end of the part of the rank with its number. */
    static final int LOCKS = 2;

    static final int DATA_START = LOCKS * Long.BYTES;

    /** The operations of a rank that may be unchecked at once, each with its own local memory. */
    static final int SLOTS = 6;

    /** So that the window does not end on a page boundary. */
    private static final int ODD_BYTES = 1000;

    private static final int MESSAGE_BYTES_PER_RANK = 64 << 10;
    private static final int MAX_RAILS = 8;
    private static final int MAX_BUFFER_BYTES = 16 << 10;
    private static final int MIN_BUFFERS = 4;

    public Shape {
        if (ranks < LOCKS || hcas < 1 || railsPerHca < 1 || regions < 1 || firehosesPerPeer < 1) {
            throw new IllegalArgumentException("a shape needs at least 2 ranks, and 1 of everything else");
        }
    }

    /** Creates a shape with explicit budgets and the standard allocator. */
    public Shape(
            int ranks,
            int hcas,
            int railsPerHca,
            Kind kind,
            int regionBytes,
            int regions,
            int firehosesPerPeer,
            int bounceBytes,
            boolean registersOnTheFly,
            int maxPending) {
        this(
                ranks,
                hcas,
                railsPerHca,
                kind,
                regionBytes,
                regions,
                firehosesPerPeer,
                bounceBytes,
                registersOnTheFly,
                maxPending,
                Budgets.EXPLICIT,
                false);
    }

    /** Draws a shape for hosts with a number of devices, small enough for moves and full buffers to be common. */
    public static Shape random(RandomGenerator random, int hcas) {
        return new Shape(
                random.nextInt(2, 5),
                hcas,
                random.nextInt(1, 4),
                random.nextBoolean() ? Kind.FIREHOSE : Kind.values()[random.nextInt(Kind.values().length)],
                PinBudget.PAGE_BYTES << random.nextInt(3),
                random.nextInt(2, 9),
                random.nextInt(1, 5),
                PinBudget.PAGE_BYTES << random.nextInt(3),
                random.nextBoolean(),
                random.nextBoolean() ? 256 : random.nextInt(1, 5));
    }

    /** Draws a shape from the whole range of each setting. The costly ends are rare. */
    public static Shape wide(RandomGenerator random) {
        Generator generator = new Generator(random);
        int hcas = generator.oneIn(40) ? generator.pick(3, MAX_RAILS) : generator.pick(1, 2);
        Shape usual = random(random, hcas);
        boolean largeRegions = generator.oneIn(16);
        return new Shape(
                generator.oneIn(40) ? 5 : usual.ranks,
                hcas,
                generator.oneIn(30) ? MAX_RAILS / hcas : Math.min(usual.railsPerHca, MAX_RAILS / hcas),
                usual.kind,
                largeRegions ? PinBudget.PAGE_BYTES << random.nextInt(3, 6) : usual.regionBytes,
                largeRegions ? 2 : usual.regions,
                usual.firehosesPerPeer,
                largeRegions || generator.oneIn(8) ? PinBudget.PAGE_BYTES * random.nextInt(3, 40) : usual.bounceBytes,
                usual.registersOnTheFly,
                generator.oneIn(100) ? 1 << 16 : usual.maxPending,
                generator.oneIn(4) ? generator.pick(Budgets.DERIVED, Budgets.UNLIMITED) : Budgets.EXPLICIT,
                generator.oneIn(3));
    }

    /** Returns the most that one rank may pin. */
    public long pinLimitBytes() {
        long windows = PinnedMemory.chargeToRegister(scratchBytes(), hcas)
                + PinnedMemory.chargeToRegister(sideBytes(), hcas)
                + (kind == Kind.FIREHOSE ? 0 : PinnedMemory.chargeToAllocate(windowBytes(), hcas));
        long fixed = (long) ranks * MESSAGE_BYTES_PER_RANK + windows + explicitFirehoseBytes();
        return switch (budgets) {
            case EXPLICIT -> fixed + PinnedMemory.chargeToAllocate(bounceBytes, hcas) + localPinBytes();
            case DERIVED -> fixed / 3 * 4 + PinBudget.PAGE_BYTES;
            case UNLIMITED -> 1L << 40;
        };
    }

    int dataEnd() {
        return regions * regionBytes + ODD_BYTES;
    }

    int guardedBytes() {
        return 2 * regionBytes;
    }

    int windowBytes() {
        return dataEnd() + guardedBytes();
    }

    /** Returns the most that a second window or a pin has. */
    int sideBytes() {
        return 2 * regionBytes + ODD_BYTES;
    }

    int maxTransferBytes() {
        return 3 * regionBytes;
    }

    int scratchBytes() {
        return SLOTS * maxTransferBytes();
    }

    /** Returns the most that firehoses may pin. */
    long firehoseBytes() {
        return budgets == Budgets.EXPLICIT ? explicitFirehoseBytes() : pinLimitBytes();
    }

    /** Returns whether the firehoses of the main window have been given all that the limit had left. */
    boolean firehosesTakeAllRoom() {
        return budgets == Budgets.DERIVED && kind == Kind.FIREHOSE;
    }

    /** Returns whether native memory of a length is registered on the fly, where the budgets are explicit. */
    boolean registers(int length) {
        return registersOnTheFly && length > Math.min(MAX_BUFFER_BYTES, bounceBytes / MIN_BUFFERS);
    }

    OneSidedConfig config(Host host, Duration timeout) {
        OneSidedConfig config = OneSidedConfig.defaults()
                .rails(hcas * railsPerHca)
                .regionBytes(regionBytes)
                .maxPending(maxPending)
                .allocator(hasOwnAllocator ? Shape::allocateDirty : Allocator.standard())
                .timeout(timeout);
        if (hcas > 1 || budgets == Budgets.EXPLICIT) {
            config = config.devices(ports(host));
        }
        return switch (budgets) {
            case EXPLICIT ->
                config.firehoseBytes(firehoseBytes())
                        .bounceBytes(bounceBytes)
                        .localPinBytes(localPinBytes())
                        .pinLimitBytes(pinLimitBytes());
            case DERIVED -> config.pinLimitBytes(pinLimitBytes());
            case UNLIMITED -> config;
        };
    }

    private List<DevicePort> ports(Host host) {
        List<DevicePort> ports = host.devices().stream()
                .limit(hcas)
                .map(device -> DevicePort.parse(device.name()))
                .toList();
        if (ports.size() < hcas) {
            throw new IllegalArgumentException(host.name() + " has " + ports.size() + " devices, not " + hcas);
        }
        return ports;
    }

    private long explicitFirehoseBytes() {
        return Math.ceilDiv(8 * PinnedMemory.chargeToRegister(regionBytes, hcas) * ranks * firehosesPerPeer, 7);
    }

    private long localPinBytes() {
        return registersOnTheFly ? 2 * PinnedMemory.chargeToRegister(maxTransferBytes(), hcas) : 0;
    }

    private static MemorySegment allocateDirty(Arena arena, long bytes) throws IOException {
        if (bytes >= REFUSED_BYTES) {
            throw new IOException("this allocator has no " + bytes + " bytes");
        }
        return arena.allocate(bytes, PinBudget.PAGE_BYTES).fill(Member.SCRIBBLE);
    }
}
