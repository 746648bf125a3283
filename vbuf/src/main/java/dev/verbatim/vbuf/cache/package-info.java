/**
 * Registrations of your own memory. Registering is slow, so one that you release stays for the next request that it
 * covers, for as long as its memory lives and the budget has room.
 *
 * {@snippet :
 * Registration source = cache.acquire(data, Access.setOf());   // null: copy through a vbuf instead
 * queuePair.postWrite(id, source.region(hca), source.offsetOf(data, 0), data.byteSize(), remote, 0, SIGNALED);
 * source.release();                                            // once that has completed
 * }
 *
 * <p>Start at {@link dev.verbatim.vbuf.cache.RegistrationCache#builder}. Each use is a {@link
 * dev.verbatim.vbuf.cache.Registration}.
 */
@NullMarked
package dev.verbatim.vbuf.cache;

import org.jspecify.annotations.NullMarked;
