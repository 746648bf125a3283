/** Whole programs, one a package. {@code scripts/example} runs them. */
@NullMarked
package dev.verbatim.examples;

import org.jspecify.annotations.NullMarked;
