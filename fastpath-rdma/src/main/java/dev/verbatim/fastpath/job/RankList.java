package dev.verbatim.fastpath.job;

import java.util.List;
import java.util.stream.IntStream;

/** Names ranks in an error message. */
final class RankList {
    private static final int MOST_SHOWN = 8;

    private RankList() {}

    static String of(IntStream ranks) {
        List<String> all = ranks.mapToObj(Integer::toString).toList();
        String shown = String.join(", ", all.subList(0, Math.min(all.size(), MOST_SHOWN)));
        return (all.size() == 1 ? "rank " : "ranks ")
                + shown
                + (all.size() > MOST_SHOWN ? " and " + (all.size() - MOST_SHOWN) + " more" : "");
    }
}
