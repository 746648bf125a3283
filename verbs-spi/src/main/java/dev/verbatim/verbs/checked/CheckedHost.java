package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.provider.HostDriver;

/** The way from a provider's drivers to the API. */
public final class CheckedHost {
    private CheckedHost() {}

    /**
     * Wraps a driver in the checks that all providers share. Closing the host closes the driver.
     *
     * @throws IllegalArgumentException if {@link HostOptions#device()} is malformed; the driver is then closed
     */
    public static Host over(String providerName, HostDriver driver, HostOptions options) {
        try {
            return new OpenHost(providerName, driver, options.device().orElse(null));
        } catch (RuntimeException e) {
            driver.close();
            throw e;
        }
    }
}
