package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One of two ranks that share no class of the library, as a {@link LocalJob} would need, but only a map. */
public final class BoardMembership implements Membership {
    private static final Duration GLANCE = Duration.ofMillis(1);

    private final int rank;
    private final Map<String, byte[]> board;

    private BoardMembership(int rank, Map<String, byte[]> board) {
        this.rank = rank;
        this.board = board;
    }

    /** Takes rank 0 or 1. */
    public static Job join(Host host, int rank, Map<String, byte[]> board) {
        return Job.open(host, _ -> new BoardMembership(rank, board));
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return 2;
    }

    @Override
    public List<byte[]> collect(Step step, byte[] value, Deadline deadline, Waiter waiter) {
        String call = step.number() + " " + step.kind() + " of rank ";
        board.put(call + rank, value);
        while (!waiter.await(() -> board.containsKey(call + (1 - rank)), GLANCE)) {
            if (deadline.remaining().isZero()) {
                throw deadline.missed("the other rank did not reach the " + step, "the builds make different calls");
            }
        }
        return List.of(board.get(call + 0), board.get(call + 1));
    }

    @Override
    public void leave() {}
}
