package dev.verbatim.cli.run;

import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.linux.NativeProgram;
import dev.verbatim.linux.NativePrograms;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a command waits for, of the one before it: that it is idle, that a port listens, or that some time has passed. */
public record StartRule(String text, int port, @Nullable Duration delay) {
    public static final StartRule IDLE = new StartRule("idle", 0, null);

    /** A command that never seems idle may be one that spins. */
    private static final Duration LONGEST_GUESS = Duration.ofSeconds(5);

    public static StartRule parse(String given) {
        String text = given.strip().toLowerCase(Locale.ROOT);
        if (text.equals(IDLE.text)) {
            return IDLE;
        }
        if (text.equals("nothing") || text.equals("0")) {
            return new StartRule(text, 0, Duration.ZERO);
        }
        Matcher port = Pattern.compile("(?:port)?[ :=]*(\\d{1,5})").matcher(text);
        if (port.matches() && Integer.parseInt(port.group(1)) > 0 && Integer.parseInt(port.group(1)) <= 0xFFFF) {
            return new StartRule(text, Integer.parseInt(port.group(1)), null);
        }
        try {
            return new StartRule(text, 0, Spellings.duration(text));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "'" + given + "' is not idle, nothing, a port such as 18515 or a time such as 2s", e);
        }
    }

    /** Returns false if it gave up. */
    boolean await(NativePrograms programs, List<NativeProgram> earlier, Duration timeLeft) {
        if (delay != null) {
            programs.runUntil(() -> false, Collections.min(List.of(delay, timeLeft)));
            return true;
        }
        return port != 0
                ? earlier.getFirst().awaitListening(port, timeLeft)
                : earlier.getLast().awaitIdle(Collections.min(List.of(LONGEST_GUESS, timeLeft)));
    }
}
