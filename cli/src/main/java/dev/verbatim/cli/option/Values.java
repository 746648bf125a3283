package dev.verbatim.cli.option;

import dev.verbatim.cli.platform.RealPlatform;
import dev.verbatim.cli.platform.SimulatedPlatform;
import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.sim.profile.DeviceProfile;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Converters for flags. They take the same spellings as settings do. */
public final class Values {
    private Values() {}

    /** Lets picocli name the flag, and shows only the parser's message. */
    abstract static class Parsed<T> implements ITypeConverter<T> {
        private final Function<String, T> parser;

        Parsed(Function<String, T> parser) {
            this.parser = parser;
        }

        @Override
        public final T convert(String text) {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                TypeConversionException problem = new TypeConversionException(e.getMessage());
                problem.initCause(e);
                throw problem;
            }
        }
    }

    /** Bytes, as in {@code 4096}, {@code 4k} or {@code 4 KiB}. */
    public static final class Size extends Parsed<Long> {
        public Size() {
            super(Spellings::bytes);
        }
    }

    /** A whole number from 1 up. */
    public static final class Count extends Parsed<Integer> {
        public Count() {
            super(text -> {
                int count = Spellings.count(text);
                require(count > 0, text, "1 or more");
                return count;
            });
        }
    }

    /** A positive time, as in {@code 30s}. */
    public static final class Time extends Parsed<Duration> {
        public Time() {
            super(text -> {
                Duration time = Spellings.duration(text);
                require(time.isPositive(), text, "longer than 0");
                return time;
            });
        }
    }

    /** Any 64 bits, in decimal or after {@code 0x}. */
    public static final class Seed extends Parsed<Long> {
        public Seed() {
            super(text -> {
                String digits = text.strip().replace("_", "").toLowerCase(Locale.ROOT);
                require(digits.matches("[-+]?\\d+|0x\\p{XDigit}+"), text, "a whole number such as 42 or 0x2a");
                BigInteger seed =
                        digits.startsWith("0x") ? new BigInteger(digits.substring(2), 16) : new BigInteger(digits);
                require(seed.bitLength() <= (seed.signum() < 0 ? 63 : 64), text, "within 64 bits");
                return seed.longValue();
            });
        }
    }

    /** {@code sim} or {@code native}. */
    public static final class ProviderName extends Parsed<String> {
        public ProviderName() {
            super(Values::providerName);
        }
    }

    /** One of the simulator's built-in profiles. */
    public static final class Profile extends Parsed<DeviceProfile> {
        public Profile() {
            super(DeviceProfile::named);
        }
    }

    static String providerName(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        require(name.equals(SimulatedPlatform.NAME) || name.equals(RealPlatform.NAME), text, "sim or native");
        return name;
    }

    private static void require(boolean holds, String text, String wanted) {
        if (!holds) {
            throw new IllegalArgumentException("'" + text + "' is not " + wanted);
        }
    }
}
