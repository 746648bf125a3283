/** What a group of endpoints shares: its devices, their events, and the registrations and budget on them. */
@NullMarked
package dev.verbatim.fastpath.device;

import org.jspecify.annotations.NullMarked;
