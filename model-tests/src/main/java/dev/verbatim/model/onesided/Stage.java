package dev.verbatim.model.onesided;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** The hosts of a run, and what a simulation can tell and do beyond them. The defaults suit any provider. */
@FunctionalInterface
public interface Stage {
    /** Returns the host of a rank. Ranks may share one. */
    Host host(int rank);

    /** Returns whether a fault of some kind has struck so far. */
    default boolean hasStruck(Predicate<Fault> kind) {
        return false;
    }

    default boolean hasAtomics(int rank) {
        return true;
    }

    /** Returns whether its devices are known to take 64 bytes inline. */
    default boolean takesInline(int rank) {
        return false;
    }

    /** Returns where a rank keeps the files of shared heaps, which need not exist. */
    default Path sharedDirectory(int rank) {
        return Path.of("/dev/shm");
    }

    /** Returns what the host of a rank has pinned, by its own count. */
    default OptionalLong pinnedBytes(int rank) {
        return OptionalLong.empty();
    }

    /** Ends the process of a rank. If it is {@code silent}, nobody is told. */
    default void kill(int rank, boolean silent) {
        throw new UnsupportedOperationException("only a simulation can kill a host");
    }

    /** Permits a mistake that a step makes on purpose. */
    default void waive(Hazard hazard) {}
}
