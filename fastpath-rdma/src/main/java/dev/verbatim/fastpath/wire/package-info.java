/** The byte layouts of everything that peers exchange, and the checks on what arrives. See docs/wire-format.md. */
@NullMarked
package dev.verbatim.fastpath.wire;

import org.jspecify.annotations.NullMarked;
