/** Numbers one channel's outgoing packets, picks the path of each, and keeps those that must wait. */
@NullMarked
package dev.verbatim.fastpath.outbox;

import org.jspecify.annotations.NullMarked;
