/**
 * Implements the verbs API over a provider's drivers. It owns what is common to all providers: argument checks,
 * lifetimes, locking, the queue pair's transitions, the connection handshake and all waiting. Providers call {@link
 * dev.verbatim.verbs.checked.CheckedHost#over}; programs need nothing from here.
 */
@NullMarked
package dev.verbatim.verbs.checked;

import org.jspecify.annotations.NullMarked;
