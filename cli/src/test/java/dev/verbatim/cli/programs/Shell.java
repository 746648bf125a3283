package dev.verbatim.cli.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line that has run in a shell. scripts/test-programs puts {@code verbatim} and the compiled programs of src/test/c on
 * the path, and makes the working folder a temporary one.
 */
record Shell(int status, String out, String err) {
    static Shell run(String line) {
        try {
            Path out = Files.createTempFile(Path.of("."), "out", "");
            Path err = Files.createTempFile(Path.of("."), "err", "");
            Process shell = new ProcessBuilder("timeout", "-k", "5", "300", "bash", "-c", line)
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            return new Shell(shell.waitFor(), Files.readString(out), Files.readString(err));
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static Shell expect(int status, String line) {
        Shell shell = run(line);
        assertThat(shell.status).as("%s%n%s%s", line, shell.out, shell.err).isEqualTo(status);
        return shell;
    }

    /** Returns the number that the first group of a pattern finds in either stream. */
    long number(String pattern) {
        Matcher found = Pattern.compile(pattern).matcher(out + err);
        assertThat(found.find()).as("%s in %s%s", pattern, out, err).isTrue();
        return Long.parseLong(found.group(1));
    }

    /** Returns the lines that it has offered to run again. */
    List<String> replays() {
        return err.lines().filter(line -> line.matches("  \\S*verbatim run .*")).toList();
    }
}
