/**
 * A sequential model of one-sided memory, and a driver that holds real ranks to it on any provider. A {@link
 * dev.verbatim.model.onesided.Workload} is plain data, and stays valid whichever of its steps are removed.
 */
@NullMarked
package dev.verbatim.model.onesided;

import org.jspecify.annotations.NullMarked;
