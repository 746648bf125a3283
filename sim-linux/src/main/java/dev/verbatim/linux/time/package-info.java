/** How virtual time follows programs that run in real time. */
@NullMarked
package dev.verbatim.linux.time;

import org.jspecify.annotations.NullMarked;
