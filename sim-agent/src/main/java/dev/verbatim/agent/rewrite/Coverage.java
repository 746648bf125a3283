package dev.verbatim.agent.rewrite;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which classes are the program's. Of the rules that match a name, the longest decides. */
public final class Coverage {
    private static final String LEFT_ALONE = """
            java javax jdk sun com.sun
            dev.verbatim.agent dev.verbatim.verbs dev.verbatim.sim dev.verbatim.ibverbs dev.verbatim.linux dev.verbatim.vbuf
            dev.verbatim.fastpath dev.verbatim.onesided net.openhft
            junit org.junit org.opentest4j org.apiguardian org.testng net.jqwik org.assertj org.hamcrest
            org.mockito net.bytebuddy org.objenesis org.jacoco com.vladium.emma org.openjdk.jmh
            org.apache.maven org.gradle worker.org.gradle com.esotericsoftware.kryo com.intellij org.eclipse.jdt
            org.slf4j ch.qos.logback org.apache.logging org.apache.log4j""";

    private static final Pattern NAME = Pattern.compile("[\\p{L}_$][\\p{L}\\p{N}_$]*(\\.[\\p{L}\\p{N}_$]+)*");

    private final Map<String, Boolean> rules = new HashMap<>();
    private boolean byDefault = true;

    /**
     * Takes the agent's options, such as {@code only=com.acme,io.netty,exclude=com.acme.metrics}.
     *
     * @throws IllegalArgumentException if they are of another form
     */
    public Coverage(@Nullable String options) {
        for (String prefix : LEFT_ALONE.split("\\s+", -1)) {
            rules.put(prefix, false);
        }
        String key = "";
        for (String item : Objects.requireNonNullElse(options, "")
                .replaceAll("[\"'\\s]", "")
                .split("[,;]", -1)) {
            int equals = item.indexOf('=');
            key = equals < 0 ? key : item.substring(0, equals).toLowerCase(Locale.ROOT);
            String name = item.substring(equals + 1).replace('/', '.').replaceFirst("\\.\\**$", "");
            if (item.isEmpty()) {
                continue;
            }
            if (!List.of("only", "include", "exclude").contains(key)
                    || !NAME.matcher(name).matches()) {
                throw new IllegalArgumentException("'" + item + "' is not only=NAME, include=NAME or exclude=NAME,"
                        + " where NAME is a package or a class, or several with commas");
            }
            byDefault &= !key.equals("only");
            rules.put(name, !key.equals("exclude"));
        }
    }

    public boolean covers(String className) {
        for (int end = className.length(); end > 0; ) {
            Boolean rule = rules.get(className.substring(0, end));
            if (rule != null) {
                return rule;
            }
            end = Math.max(className.lastIndexOf('.', end - 1), className.lastIndexOf('$', end - 1));
        }
        return byDefault;
    }
}
