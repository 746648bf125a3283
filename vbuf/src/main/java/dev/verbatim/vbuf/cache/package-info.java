/** Registrations of the user's own memory, kept for reuse for as long as that memory lives. */
@NullMarked
package dev.verbatim.vbuf.cache;

import org.jspecify.annotations.NullMarked;
