package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.Pattern;

/** A finished command. */
record Run(int status, String out, String err) {
    /** Runs it in this JVM. Words are split at spaces, and {@code ~} stands for a space inside one. */
    static Run of(String commandLine) {
        return of(commandLine, new StringWriter());
    }

    static Run of(String commandLine, StringWriter err) {
        StringWriter out = new StringWriter();
        int status = Main.run(new PrintWriter(out), new PrintWriter(err), words(commandLine));
        return new Run(status, out.toString(), err.toString());
    }

    static String[] words(String commandLine) {
        return Pattern.compile(" ")
                .splitAsStream(commandLine)
                .filter(word -> !word.isEmpty())
                .map(word -> word.replace('~', ' '))
                .toArray(String[]::new);
    }

    /** Runs a command with {@code --json}, which must succeed and say nothing else. */
    static JsonObject json(String commandLine) {
        return of(commandLine + " --json").succeeded().json();
    }

    static JsonObject parse(String text) {
        return new GsonBuilder().setStrictness(Strictness.STRICT).create().fromJson(text, JsonObject.class);
    }

    JsonObject json() {
        return parse(out);
    }

    Run succeeded() {
        assertThat(err).isEmpty();
        assertThat(status).isZero();
        return this;
    }

    Run failed(int wantedStatus, String... reasons) {
        assertThat(err).contains("verbatim: ").contains(reasons).doesNotContain("\tat ", "Exception", "internal error");
        assertThat(status).as(err).isEqualTo(wantedStatus);
        return this;
    }
}
