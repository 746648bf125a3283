package dev.verbatim.vbuf.cache;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link RegistrationCache}. Not thread-safe. */
public final class RegistrationCacheBuilder {
    private final Host host;
    private final List<ProtectionDomain> domains;
    private long maxIdleBytes = 256L << 20;
    private int maxIdleRegions = 1024;
    private boolean cachesRemoteRights;
    private boolean threadSafe;
    private @Nullable PinBudget budget;

    RegistrationCacheBuilder(Host host, List<ProtectionDomain> domains) {
        if (domains.isEmpty()) {
            throw new IllegalArgumentException("a cache needs one protection domain for each HCA, and at least one");
        }
        this.host = requireNonNull(host, "host");
        this.domains = List.copyOf(domains);
    }

    /**
     * Sets how much idle registrations may charge to the budget. The default is 256 MiB.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public RegistrationCacheBuilder maxIdleBytes(long bytes) {
        checkNotNegative("maxIdleBytes", bytes);
        maxIdleBytes = bytes;
        return this;
    }

    /**
     * Sets how many registrations may be idle. The default is 1024; with 0, each ends with its last use.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public RegistrationCacheBuilder maxIdleRegions(int count) {
        checkNotNegative("maxIdleRegions", count);
        maxIdleRegions = count;
        return this;
    }

    /**
     * Sets whether registrations with remote rights are kept and shared too. By default they are not. Turn it on only
     * for trusted peers: a key then stays good after the operation, and may reach more than the range asked for.
     */
    public RegistrationCacheBuilder cachesRemoteRights(boolean trusted) {
        cachesRemoteRights = trusted;
        return this;
    }

    /** Sets whether several threads may use the cache at once, at the price of a lock. By default they may not. */
    public RegistrationCacheBuilder threadSafe(boolean shared) {
        threadSafe = shared;
        return this;
    }

    /** Sets the budget to which every registration, idle or not, is charged. By default there is no limit. */
    public RegistrationCacheBuilder budget(PinBudget shared) {
        budget = requireNonNull(shared, "budget");
        return this;
    }

    /** Creates the cache, empty. */
    public RegistrationCache build() {
        return new RegistrationCache(
                host,
                domains,
                budget == null ? PinBudget.unlimited() : budget,
                new Entries(maxIdleBytes, maxIdleRegions),
                cachesRemoteRights,
                threadSafe);
    }

    private static void checkNotNegative(String name, long value) {
        if (value < 0) {
            throw new IllegalArgumentException(name + " must not be negative, but is " + value);
        }
    }
}
