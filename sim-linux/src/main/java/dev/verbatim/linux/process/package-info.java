/** Processes under a seccomp filter: starting, finding and ending them, their trapped calls, and their memory. */
@NullMarked
package dev.verbatim.linux.process;

import org.jspecify.annotations.NullMarked;
