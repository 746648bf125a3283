package dev.verbatim.model.onesided;

import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The ranks and the one window of a workload. A rank's part has lock words at its start, two regions that a lock guards at
 * its end, and free data between them.
 *
 * @param regions how many regions the free data spans
 * @param firehosesPerPeer about how many whole regions each peer may keep pinned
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
        int maxPending) {

    /** The kinds of window. A heap is shared among the ranks that have the same host. */
    public enum Kind {
        PINNED,
        FIREHOSE,
        HEAP
    }

    /** The locks. Their words are on rank 0, and each guards the end of the part of the rank with its number. */
    static final int LOCKS = 2;

    static final int DATA_START = LOCKS * Long.BYTES;

    /** The operations of a rank that may be unchecked at once, each with its own local memory. */
    static final int SLOTS = 6;

    /** So that the window does not end on a page boundary. */
    private static final int ODD_BYTES = 1000;

    private static final int MESSAGE_BYTES_PER_RANK = 64 << 10;

    public Shape {
        if (ranks < LOCKS || hcas < 1 || railsPerHca < 1 || regions < 1 || firehosesPerPeer < 1) {
            throw new IllegalArgumentException("a shape needs at least 2 ranks, and 1 of everything else");
        }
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

    /** Returns the most that one rank may pin. */
    public long pinLimitBytes() {
        return (long) ranks * MESSAGE_BYTES_PER_RANK
                + PinnedMemory.chargeToAllocate(bounceBytes, hcas)
                + localPinBytes()
                + PinnedMemory.chargeToRegister(scratchBytes(), hcas)
                + (kind == Kind.FIREHOSE ? firehoseBytes() : PinnedMemory.chargeToAllocate(windowBytes(), hcas));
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

    int maxTransferBytes() {
        return 3 * regionBytes;
    }

    int scratchBytes() {
        return SLOTS * maxTransferBytes();
    }

    long firehoseBytes() {
        return Math.ceilDiv(8 * PinnedMemory.chargeToRegister(regionBytes, hcas) * ranks * firehosesPerPeer, 7);
    }

    OneSidedConfig config(Host host, Duration timeout) {
        List<DevicePort> ports = host.devices().stream()
                .limit(hcas)
                .map(device -> DevicePort.parse(device.name()))
                .toList();
        if (ports.size() < hcas) {
            throw new IllegalArgumentException(host.name() + " has " + ports.size() + " devices, not " + hcas);
        }
        return OneSidedConfig.defaults()
                .devices(ports)
                .rails(hcas * railsPerHca)
                .regionBytes(regionBytes)
                .firehoseBytes(firehoseBytes())
                .bounceBytes(bounceBytes)
                .localPinBytes(localPinBytes())
                .pinLimitBytes(pinLimitBytes())
                .maxPending(maxPending)
                .timeout(timeout);
    }

    private long localPinBytes() {
        return registersOnTheFly ? 2 * PinnedMemory.chargeToRegister(maxTransferBytes(), hcas) : 0;
    }
}
