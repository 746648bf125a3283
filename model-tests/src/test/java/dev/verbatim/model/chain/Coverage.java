package dev.verbatim.model.chain;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;

/** Gathers what a property's tries have reached, to show that they tested what they are meant to. */
public final class Coverage<T> {
    private final Set<T> reached = new LinkedHashSet<>();
    private int unfinished;

    /** Runs one try, which returns what it has reached. */
    public void add(Supplier<Set<T>> oneTry) {
        unfinished++;
        reached.addAll(oneTry.get());
        unfinished--;
    }

    /** Checks nothing after a failed try, whose cause a second failure would hide. */
    public void expect(Collection<T> wanted) {
        if (unfinished == 0) {
            assertThat(wanted.stream().filter(each -> !reached.contains(each)))
                    .as("never reached")
                    .isEmpty();
        }
    }
}
