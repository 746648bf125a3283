/**
 * The verbs API, implemented once over any provider's drivers. It owns what is common to all providers: argument
 * checks, lifetimes, locking, the queue pair's transitions, the connection handshake and all waiting. Programs need
 * nothing from here.
 *
 * {@snippet :
 * @Override
 * public Host open(HostOptions options) {
 *     return CheckedHost.over(name(), openDriver(), options);
 * }
 * }
 *
 * <p>A {@link dev.verbatim.verbs.Provider} calls {@link dev.verbatim.verbs.checked.CheckedHost#over}, and nothing
 * else.
 */
@NullMarked
package dev.verbatim.verbs.checked;

import org.jspecify.annotations.NullMarked;
