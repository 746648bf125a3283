package dev.verbatim.fastpath.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses values as people write them. Each method throws {@code IllegalArgumentException} with an example. */
public final class Spellings {
    private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(?:([kmgt])i?)?b?");
    private static final Pattern TIME = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(ns|us|µs|ms|s|sec|m|min|h)");

    private Spellings() {}

    public static int count(String text) {
        try {
            return Integer.parseInt(plain(text));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number of 32 bits", e);
        }
    }

    /** Reads a size, whose units are all powers of 1024. */
    public static long bytes(String text) {
        Matcher size = SIZE.matcher(plain(text));
        if (!size.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a size such as 4096, 4k or 4 KiB");
        }
        int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2)) + 1;
        return scaled(text, size.group(1), 1L << (10 * power));
    }

    public static Duration duration(String text) {
        if (plain(text).equals("0")) {
            return Duration.ZERO;
        }
        Matcher time = TIME.matcher(plain(text));
        if (!time.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a time such as 200us, 50 ms or 30s");
        }
        TimeUnit unit = switch (time.group(2)) {
            case "ns" -> TimeUnit.NANOSECONDS;
            case "us", "µs" -> TimeUnit.MICROSECONDS;
            case "ms" -> TimeUnit.MILLISECONDS;
            case "s", "sec" -> TimeUnit.SECONDS;
            case "m", "min" -> TimeUnit.MINUTES;
            default -> TimeUnit.HOURS;
        };
        return Duration.ofNanos(scaled(text, time.group(1), unit.toNanos(1)));
    }

    public static boolean toggle(String text) {
        String word = plain(text);
        boolean on = word.matches("true|yes|on|1");
        if (!on && !word.matches("false|no|off|0")) {
            throw new IllegalArgumentException("'" + text + "' is neither true nor false");
        }
        return on;
    }

    public static <E extends Enum<E>> E choice(Class<E> type, String text) {
        return Arrays.stream(type.getEnumConstants())
                .filter(constant -> constant.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + text + "' is not one of " + Arrays.toString(type.getEnumConstants())));
    }

    private static long scaled(String text, String number, long unit) {
        try {
            return new BigDecimal(number).multiply(BigDecimal.valueOf(unit)).longValueExact();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("'" + text + "' is too large, or too fine a fraction", e);
        }
    }

    private static String plain(String text) {
        return text.strip().replace("_", "").toLowerCase(Locale.ROOT);
    }
}
