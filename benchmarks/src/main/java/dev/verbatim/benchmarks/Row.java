package dev.verbatim.benchmarks;

import java.util.List;
import java.util.Optional;

/**
 * One line of the report. Benchmarks are named by class and method.
 *
 * @param goal the ratio of times that the project aims to stay under; infinite if the row is only for information
 */
record Row(String key, String work, String baseline, double goal) {
    static final List<Row> ALL = List.of(
            new Row("simWrite", "SmallWrite.simulated", "SmallWrite.agrona", 3),
            new Row("simPingPong", "RoundTrip.ring", "AeronRoundTrip.ipc", 2),
            new Row("simBulk", "BulkWrite.simulated", "BulkWrite.copy", 1.5),
            new Row("ringVsSend", "RoundTrip.ring", "RoundTrip.sendReceive", 0.9),
            new Row("nativePostPoll", "NativePostPoll.library", "NativePostPoll.bareDowncalls", 1.5),
            new Row("nativeVsC", "NativePostPoll.library", "NativePostPoll.fromC", Double.POSITIVE_INFINITY),
            new Row("nativeLocked", "NativePostPoll.locked", "NativePostPoll.bareDowncalls", Double.POSITIVE_INFINITY),
            new Row("vbufCycle", "BufferCycle.vbuf", "BufferCycle.netty", 0.2),
            new Row("firehoseHit", "SmallPut.firehose", "SmallPut.pinned", 1.3),
            new Row("fuzzOverhead", "RoundTrip.fuzzed", "RoundTrip.ring", 5),
            new Row("idleScale", "RoundTrip.crowded", "RoundTrip.ring", 1.5),
            new Row("pinScale", "PinCycle.many", "PinCycle.few", 3));

    static Optional<Row> named(String key) {
        return ALL.stream().filter(row -> row.key.equalsIgnoreCase(key.strip())).findFirst();
    }

    String verdict(double ratio) {
        return Double.isInfinite(goal) ? "" : (ratio <= goal ? "met: " : "MISSED: ") + "at most " + goal;
    }
}
