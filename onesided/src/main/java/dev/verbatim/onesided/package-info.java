/**
 * One-sided memory: each rank of a job exposes a {@link dev.verbatim.onesided.Window}, and the others put, get and run
 * atomics on it. Start at {@link dev.verbatim.onesided.OneSided}.
 *
 * <p>In later releases enums may gain constants, so give a switch a default.
 */
@NullMarked
package dev.verbatim.onesided;

import org.jspecify.annotations.NullMarked;
