package dev.verbatim.benchmarks;

import java.util.List;
import java.util.Optional;

/**
 * One line of the report.
 *
 * @param goal the ratio of times that the project aims to stay under; infinite if the row is only for information
 */
record Row(String key, Subject work, Subject baseline, double goal) {
    private static final double NO_GOAL = Double.POSITIVE_INFINITY;

    static final List<Row> ALL = List.of(
            beside("nativeMessage", "NativeMessage.ring", "UcxMessage.message", 3.5),
            beside("nativeMessageImmediate", "NativeMessage.immediate", "UcxMessage.message", 6),
            beside("nativeVsJucx", "NativeMessage.ring", "JucxMessage.message", 0.2),
            beside("emptyPoll", "NativeMessage.emptyPoll", "UcxMessage.emptyPoll", 10),
            beside("manyChannels", "NativeMessage.manyChannels", "NativeMessage.ring", 3),
            beside("rendezvousStep", "NativeMessage.rendezvous", "NativeMessage.eager", NO_GOAL),
            beside("smallBurst", "NativeMessage.coalescedBurst", "NativeMessage.separateBurst", NO_GOAL),
            beside("nativePostPoll", "NativePostPoll.library", "NativePostPoll.bareDowncalls", 2.5),
            beside("nativeVsC", "NativePostPoll.library", "NativePostPoll.fromC", NO_GOAL),
            beside("nativeLocked", "NativePostPoll.locked", "NativePostPoll.bareDowncalls", NO_GOAL),
            beside("nettyEcho", "NettyEcho.rdmaSmall", "NettyEcho.nioSmall", 0.5),
            beside("nettyBulk", "NettyEcho.rdmaLarge", "NettyEcho.nioLarge", 1),
            beside("vbufCycle", "BufferCycle.vbuf", "BufferCycle.netty", 0.2),
            beside("pinScale", "PinCycle.many", "PinCycle.few", 3),
            beside("firehoseHit", "SmallPut.firehose", "SmallPut.pinned", 1.3),
            beside("simWrite", "SmallWrite.simulated", "SmallWrite.agrona", NO_GOAL),
            beside("simPingPong", "RoundTrip.ring", "AeronRoundTrip.ipc", NO_GOAL),
            beside("simBulk", "BulkWrite.simulated", "BulkWrite.copy", NO_GOAL),
            beside("ringVsSend", "RoundTrip.ring", "RoundTrip.sendReceive", 0.9),
            beside("fuzzOverhead", "RoundTrip.fuzzed", "RoundTrip.ring", 5),
            beside("idleScale", "RoundTrip.crowded", "RoundTrip.ring", 1.5),
            besideCommit("simSeed", "FuzzedSeed.echo", 0.5));

    /** The rows that have a goal when they are compared with the release. */
    static final List<Row> AGAINST_COMMIT = List.of(
            besideCommit("simWrite", "SmallWrite.simulated", 1.25),
            besideCommit("simPingPong", "RoundTrip.ring", 1.25),
            besideCommit("simBulk", "BulkWrite.simulated", 1.25),
            named("simSeed").orElseThrow());

    static Optional<Row> named(String key) {
        return ALL.stream().filter(row -> row.key.equalsIgnoreCase(key.strip())).findFirst();
    }

    /** Returns the row whose baseline is this one's work, on another commit's libraries. */
    Row againstCommit() {
        return AGAINST_COMMIT.stream()
                .filter(row -> row.key.equals(key))
                .findFirst()
                .orElseGet(() -> besideCommit(key, work.benchmark(), NO_GOAL));
    }

    String verdict(double ratio) {
        return Double.isInfinite(goal) ? "" : (ratio <= goal ? "met: " : "MISSED: ") + "at most " + goal;
    }

    private static Row beside(String key, String work, String baseline, double goal) {
        return new Row(key, new Subject(work, false), new Subject(baseline, false), goal);
    }

    private static Row besideCommit(String key, String work, double goal) {
        return new Row(key, new Subject(work, false), new Subject(work, true), goal);
    }
}
