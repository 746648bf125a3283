package dev.verbatim.sim.trace;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists in a report. */
public final class Lines {
    private static final int MOST = 8;

    private Lines() {}

    /** Returns the first few items, each indented after a line break, and says whether there are more. */
    public static String indented(Stream<?> items) {
        List<?> first = items.limit(MOST + 1).toList();
        return IntStream.range(0, first.size())
                .mapToObj(index ->
                        "\n  " + (index < MOST ? first.get(index).toString().replace("\n", "\n  ") : "and more"))
                .collect(Collectors.joining());
    }
}
