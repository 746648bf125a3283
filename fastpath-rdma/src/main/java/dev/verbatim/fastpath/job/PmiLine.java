package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.VerbsException;
import java.util.Arrays;
import java.util.Optional;

/** A line of the PMI-1 wire protocol: {@code name=value} words, of which {@code cmd} says what the line is. */
record PmiLine(String text) {
    Optional<String> find(String name) {
        return Arrays.stream(text.strip().split(" ", -1))
                .filter(word -> word.startsWith(name + "="))
                .map(word -> word.substring(name.length() + 1))
                .findFirst();
    }

    boolean is(String command) {
        return find("cmd").filter(command::equals).isPresent();
    }

    boolean succeeded() {
        return find("rc").orElse("0").equals("0");
    }

    String get(String name) {
        return find(name).orElseThrow(() -> unexpected("a value for " + name));
    }

    int number(String name, int least, int most) {
        String digits = get(name);
        if (!digits.matches("\\d{1,10}") || Long.parseLong(digits) < least || Long.parseLong(digits) > most) {
            throw unexpected("a " + name + " from " + least + " to " + most);
        }
        return Integer.parseInt(digits);
    }

    VerbsException unexpected(String wanted) {
        return new VerbsException(
                VerbsException.Reason.INVALID, "the launcher sent '" + text + "' where PMI-1 has " + wanted);
    }
}
