package dev.verbatim.model.fuzz;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * One of several equal parts of a range of seeds: those that leave {@code index} when divided by {@code count}. So parts
 * may be numbered from 0 or from 1.
 */
public record Shard(int index, int count) {
    /** All seeds. */
    public static final Shard WHOLE = new Shard(1, 1);

    private static final Pattern FORM = Pattern.compile("\\s*(\\d{1,9})\\s*(?:/|of)\\s*(\\d{1,9})\\s*");

    /** Checks that the part exists. */
    public Shard {
        if (count < 1 || index < 0 || index > count) {
            throw new IllegalArgumentException("there is no part " + index + " of " + count);
        }
    }

    /** Reads {@code I/N}, or throws {@code IllegalArgumentException}. */
    public static Shard parse(String text) {
        Matcher form = FORM.matcher(text.toLowerCase(Locale.ROOT));
        if (!form.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a part such as 2/8");
        }
        return new Shard(Integer.parseInt(form.group(1)), Integer.parseInt(form.group(2)));
    }

    /** Returns its share of so many seeds from the first on, in order. */
    public LongStream of(long firstSeed, long seeds) {
        long skipped = Math.floorMod((long) index - Math.floorMod(firstSeed, count), count);
        return LongStream.range(0, Math.ceilDiv(seeds - skipped, count)).map(nth -> firstSeed + skipped + nth * count);
    }

    @Override
    public String toString() {
        return index + "/" + count;
    }
}
