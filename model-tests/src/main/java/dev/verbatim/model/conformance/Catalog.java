package dev.verbatim.model.conformance;

import dev.verbatim.verbs.Transport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** Collects the cases, and keeps their names unique. */
final class Catalog {
    private final Map<String, ConformanceCase> cases = new LinkedHashMap<>();

    /** The body of a case in which A makes requests and B responds. */
    @FunctionalInterface
    interface PairBody {
        void run(Rig rig, End a, End b);
    }

    /** Adds a case that builds what it needs. */
    void add(String name, Source source, Consumer<Rig> body) {
        if (cases.putIfAbsent(name, new ConformanceCase(name, source, body)) != null) {
            throw new IllegalArgumentException("two cases are named " + name);
        }
    }

    /** Adds a case on two queue pairs that are ready to send to each other, named after their transport. */
    void on(Transport transport, String scenario, Source source, PairBody body) {
        on(Setup.of(transport), scenario, source, body);
    }

    /** Adds a case on two queue pairs, named after their transport. */
    void on(Setup setup, String scenario, Source source, PairBody body) {
        add(label(setup.transport()) + "/" + scenario, source, setup, body);
    }

    /** Adds a case on two queue pairs whose transport is beside the point. */
    void add(String name, Source source, Setup setup, PairBody body) {
        add(name, source, rig -> {
            End a = setup.build(rig);
            body.run(rig, a, a.peer());
        });
    }

    List<ConformanceCase> toList() {
        return List.copyOf(cases.values());
    }

    /** Returns a constant as it is written in the names of cases. */
    static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
