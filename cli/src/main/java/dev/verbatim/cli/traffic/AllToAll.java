package dev.verbatim.cli.traffic;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Mesh;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * In each round, every rank sends one message to every other. A rank sends to those after it and receives from those
 * before it, a batch at a time, which bounds the memory that waits to be checked.
 */
public final class AllToAll {
    static final long BATCH_BYTES = 16 << 20;
    private static final int BATCH_MESSAGES = 32;

    private final Mesh mesh;
    private final Plan plan;
    private final Duration timeout;
    private final Payloads payloads;
    private final MemorySegment source;

    /** Prepares one rank. The arena must outlive the mesh. */
    public AllToAll(Mesh mesh, Arena arena, Plan plan) {
        this.mesh = mesh;
        this.plan = plan;
        this.timeout = mesh.endpoint().config().get(Setting.TIMEOUT);
        this.payloads = new Payloads(plan, mesh.rank());
        this.source = arena.allocate(plan.size(), Long.BYTES);
    }

    public Findings run() {
        requireSamePlan();
        int rails = Math.toIntExact(mesh.channel(after(1)).counters().get(Counter.RAILS));
        int batch = Math.clamp(BATCH_BYTES / Math.max(1, plan.size()), 1, BATCH_MESSAGES);
        Meter meter = new Meter(mesh.endpoint());
        for (int round = 0; round < plan.count(); round++) {
            for (int first = 1; first < mesh.size(); first += batch) {
                trade(round, first, Math.min(first + batch, mesh.size()));
            }
        }
        List<Share> shares = mesh.exchange(meter.finish(payloads).toBytes(), timeout).stream()
                .map(Share::of)
                .toList();
        return Findings.of(plan, mesh.rank(), mesh.endpoint(), rails, shares, Optional.empty());
    }

    private void trade(int round, int firstDistance, int endDistance) {
        for (int distance = firstDistance; distance < endDistance; distance++) {
            payloads.fill(source, after(distance), round);
            mesh.channel(after(distance)).send(round, source);
        }
        for (int distance = firstDistance; distance < endDistance; distance++) {
            try (RetainedMessage message = mesh.channel(after(-distance)).receive(timeout)) {
                payloads.verify(message, after(-distance), round);
            }
        }
    }

    private int after(int distance) {
        return Math.floorMod(mesh.rank() + distance, mesh.size());
    }

    private void requireSamePlan() {
        List<byte[]> plans = mesh.exchange(plan.toBytes(), timeout);
        for (int rank = 0; rank < plans.size(); rank++) {
            Plan other = Plan.of(plans.get(rank));
            if (!other.equals(plan)) {
                throw new Failure("rank " + mesh.rank() + " runs '" + plan + "' but rank " + rank + " runs '" + other
                        + "'; give all the same flags");
            }
        }
    }
}
