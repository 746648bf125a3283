package dev.verbatim.cli.platform;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;

/** Gathers what programs return or throw, and tells the cause of a failure from its echoes on the other ranks. */
final class Results<T> {
    private final int copies;
    private final Platform.Program<T> program;
    private final Map<Integer, T> returned = new ConcurrentSkipListMap<>();
    private final Queue<Thrown> failures = new ConcurrentLinkedQueue<>();

    private record Thrown(int index, Throwable cause) {
        boolean mayBeEcho() {
            return cause instanceof VerbsException failure
                    && (failure.reason() == VerbsException.Reason.DISCONNECTED
                            || failure.reason() == VerbsException.Reason.REJECTED);
        }
    }

    Results(int copies, Platform.Program<T> program) {
        this.copies = copies;
        this.program = program;
    }

    /** Runs one copy, and returns whether it succeeded. */
    boolean run(Host host, int index) {
        try {
            returned.put(index, program.run(host, index));
            return true;
        } catch (RuntimeException | Error e) {
            failures.add(new Thrown(index, e));
            return false;
        }
    }

    List<T> all() {
        Optional<Thrown> first = failures.stream().min(Comparator.comparing(Thrown::mayBeEcho));
        if (first.isPresent()) {
            if (first.get().cause() instanceof Misuse misuse) {
                throw misuse;
            }
            String where = copies == 1 ? "" : "rank " + first.get().index() + ": ";
            throw new Failure(
                    where + Failure.describe(first.get().cause()), first.get().cause());
        }
        return List.copyOf(returned.values());
    }
}
