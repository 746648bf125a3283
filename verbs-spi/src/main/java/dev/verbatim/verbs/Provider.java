package dev.verbatim.verbs;

import java.util.List;
import java.util.ServiceLoader;

/**
 * An implementation of verbs, found by {@link ServiceLoader}. To write one, implement the drivers of {@code
 * dev.verbatim.verbs.provider} and wrap them with {@code dev.verbatim.verbs.checked.CheckedHost}.
 */
public interface Provider {
    /** Returns the lower-case name that selects it. */
    String name();

    /** Returns its default rank; the highest usable one wins. */
    int priority();

    /** Returns whether it only simulates. If so, it is used only when named, or when no other is installed. */
    default boolean isSimulated() {
        return false;
    }

    /**
     * Returns whether it is running the calling thread, as a simulation runs a body. {@link Verbs#open} then gives that
     * thread's own host, whatever the settings say.
     */
    default boolean runsCallingThread() {
        return false;
    }

    /** Returns the names of the settings that it reads from the {@link HostOptions}. */
    default List<String> settingNames() {
        return List.of();
    }

    /**
     * Opens this machine.
     *
     * @throws VerbsException if it cannot work here, with the cure
     */
    Host open(HostOptions options);
}
