/** What a rank holds of its machine: the devices, and the account of all that it pins. */
@NullMarked
package dev.verbatim.onesided.device;

import org.jspecify.annotations.NullMarked;
