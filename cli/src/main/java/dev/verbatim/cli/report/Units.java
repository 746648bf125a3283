package dev.verbatim.cli.report;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Writes quantities for people, the same in every locale. */
public final class Units {
    private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB");
    private static final List<String> TIMES = List.of("ns", "us", "ms", "s");

    private Units() {}

    public static String bytes(double bytes) {
        return scaled(bytes, 1024, SIZES);
    }

    public static String nanos(double nanos) {
        return scaled(nanos, 1000, TIMES);
    }

    public static String hex(long value) {
        return HexFormat.of().toHexDigits(value);
    }

    /** Spells a constant as words, such as {@code not found}. */
    public static String words(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private static String scaled(double quantity, int base, List<String> units) {
        double value = quantity;
        int unit = 0;
        while (value >= base && unit < units.size() - 1) {
            value /= base;
            unit++;
        }
        return String.format(Locale.ROOT, "%.2f", value).replaceFirst("\\.?0+$", "") + " " + units.get(unit);
    }
}
