package dev.verbatim.fastpath.text;

import dev.verbatim.verbs.DevicePort;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.text.Normalizer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses values as people write them. Each method throws {@code IllegalArgumentException} with an example. */
public final class Spellings {
    private static final String NUMBER = "\\+?((?:\\d+(?:\\.\\d+)?|\\.\\d+)(?:e\\+?\\d{1,2})?)";
    private static final Pattern WHOLE = Pattern.compile("[-+]?(\\d+|\\d(\\.\\d+)?e\\+?\\d{1,2})");
    private static final Pattern SIZE = Pattern.compile(NUMBER + " *(?:([kmgt])i?)?(?:b|bytes?)?");
    private static final Pattern TIME = Pattern.compile(NUMBER + " *(\\p{L}+) *");

    private Spellings() {}

    public static int count(String text) {
        String number = decimal(text);
        if (!WHOLE.matcher(number).matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number such as 1000, 1e6 or 0x68");
        }
        return (int) whole(text, new BigDecimal(number), "", Integer.MAX_VALUE);
    }

    /** Reads a size, whose units are all powers of 1024. */
    public static long bytes(String text) {
        String number = decimal(text);
        Matcher size = SIZE.matcher(number);
        // In much of the world 4.000 is four thousand.
        if (!size.matches() || number.matches("\\d{1,3}\\.000")) {
            throw new IllegalArgumentException("'" + text + "' is not a size such as 4096, 4k or 4 KiB");
        }
        int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2)) + 1;
        return whole(text, times(size.group(1), 1L << (10 * power)), " of bytes", Long.MAX_VALUE);
    }

    /** Reads a time of one or more parts, as in {@code 1m30s}, or as a {@code Duration} prints itself. */
    public static Duration duration(String text) {
        String parts = plain(text).replaceFirst("^pt", "");
        if (parts.equals("0")) {
            return Duration.ZERO;
        }
        Matcher part = TIME.matcher(parts);
        BigDecimal nanos = BigDecimal.ZERO;
        do {
            TimeUnit unit = part.lookingAt() ? unit(part.group(2)) : null;
            if (unit == null) {
                throw new IllegalArgumentException("'" + text + "' is not a time such as 200us, 50 ms or 30s");
            }
            nanos = nanos.add(times(part.group(1), unit.toNanos(1)));
        } while (part.region(part.end(), parts.length()).regionStart() < parts.length());
        return Duration.ofNanos(whole(text, nanos, " of nanoseconds", Long.MAX_VALUE));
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
                .filter(constant -> plain(constant.name()).equals(plain(text).replace("-", "")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + text + "' is not one of " + Arrays.toString(type.getEnumConstants())));
    }

    /** Reads ports, with commas between them. */
    public static List<DevicePort> devices(String text) {
        return Arrays.stream(text.split(",")).map(DevicePort::parse).toList();
    }

    private static @Nullable TimeUnit unit(String word) {
        return switch (word.length() > 3 ? word.replaceFirst("s$", "") : word) {
            case "ns", "nsec", "nanosecond" -> TimeUnit.NANOSECONDS;
            case "us", "μs", "usec", "microsecond" -> TimeUnit.MICROSECONDS;
            case "ms", "msec", "millisecond" -> TimeUnit.MILLISECONDS;
            case "s", "sec", "second" -> TimeUnit.SECONDS;
            case "m", "min", "minute" -> TimeUnit.MINUTES;
            case "h", "hr", "hrs", "hour" -> TimeUnit.HOURS;
            case "d", "day" -> TimeUnit.DAYS;
            default -> null;
        };
    }

    private static BigDecimal times(String number, long unit) {
        return new BigDecimal(number).multiply(BigDecimal.valueOf(unit));
    }

    private static long whole(String text, BigDecimal value, String ofWhat, long most) {
        if (value.abs().compareTo(BigDecimal.valueOf(most)) > 0) {
            throw new IllegalArgumentException("'" + text + "' is too large");
        }
        if (value.stripTrailingZeros().scale() > 0) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number" + ofWhat + ", but "
                    + value.stripTrailingZeros().toPlainString());
        }
        return value.longValueExact();
    }

    /** Rewrites a bare number that is in hexadecimal or has its thousands set apart. */
    private static String decimal(String text) {
        String plain = plain(text);
        if (plain.matches("0x\\p{XDigit}+")) {
            return new BigInteger(plain.substring(2), 16).toString();
        }
        return plain.matches("[1-9]\\d{0,2}([, ']\\d{3})+") ? plain.replaceAll("\\D", "") : plain;
    }

    /** Undoes what pasting adds: quotes that no shell took off, and the spaces and signs of typesetting. */
    private static String plain(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFKC)
                .strip()
                .replaceFirst("^([\"'])(.*)\\1$", "$2")
                .replace("_", "")
                .replaceAll("\\s", " ")
                .toLowerCase(Locale.ROOT);
    }
}
