package dev.verbatim.fastpath.text;

import dev.verbatim.verbs.Verbs;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Picks known settings out of the environment and system properties, and reports the names that nobody knows. */
public final class SettingSources {
    /** The family that onesided reads, whose names the modules below it cannot know. */
    public static final String ONE_SIDED = "verbatim.onesided.";

    private final List<String> own;
    private final List<String> all;

    /**
     * @param own the names to pick
     * @param others names that someone else reads
     */
    public SettingSources(List<String> own, List<String> others) {
        this.own = own;
        this.all = Stream.concat(own.stream(), others.stream()).toList();
    }

    /** Reads this process's settings, and logs the names that nobody knows. */
    public static Map<String, String> fromEnvironment(List<String> own, List<String> others) {
        System.Logger log = System.getLogger("dev.verbatim.fastpath");
        return new SettingSources(
                        own,
                        Stream.concat(Verbs.settingNames().stream(), others.stream())
                                .toList())
                .read(System.getenv(), System.getProperties(), text -> log.log(System.Logger.Level.WARNING, text));
    }

    /** Returns the values by their proper names. A property wins, and a blank value counts as not set. */
    public Map<String, String> read(Map<String, String> environment, Properties properties, Consumer<String> warnings) {
        Map<String, String> found = new TreeMap<>();
        new TreeMap<>(environment).forEach((name, value) -> take(name, value, found, warnings));
        for (String name : new TreeSet<>(properties.stringPropertyNames())) {
            take(name, properties.getProperty(name, ""), found, warnings);
        }
        return found;
    }

    /** Returns the proper spelling of a name, or throws with the nearest one. */
    public String resolve(String name) {
        if (!own.contains(dotted(name))) {
            throw new IllegalArgumentException(unknown(name));
        }
        return dotted(name);
    }

    private void take(String name, String value, Map<String, String> found, Consumer<String> warnings) {
        String dotted = dotted(name);
        if (!dotted.startsWith("verbatim.") || value.isBlank()) {
            return;
        }
        if (own.stream().anyMatch(known -> dotted.startsWith(family(known)))) {
            found.put(resolve(name), value);
        } else if (!dotted.startsWith(ONE_SIDED)
                && all.stream().noneMatch(known -> dotted(known).equals(dotted))) {
            warnings.accept(unknown(name));
        }
    }

    private String unknown(String name) {
        String nearest = Collections.min(
                all,
                Comparator.<String>comparingLong(known -> wordsMissing(dotted(name), known))
                        .thenComparingInt(known -> distance(dotted(name), known)));
        boolean variable = name.startsWith("VERBATIM_");
        return "unknown setting " + name + "; did you mean "
                + (variable ? nearest.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_") : nearest) + "?";
    }

    private static String family(String name) {
        return name.substring(0, name.indexOf('.', name.indexOf('.') + 1) + 1);
    }

    private static String dotted(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replaceAll("[_-]", ".");
    }

    /** Counts the words after a name's family that another lacks. It may have them in another order or family. */
    private static long wordsMissing(String name, String known) {
        return Pattern.compile("\\.")
                .splitAsStream(name)
                .skip(2)
                .filter(word -> !known.contains("." + word))
                .count();
    }

    /** Counts the insertions, deletions and replacements between two names. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
