/** Reads settings from text: their names, however spelled, and their values with units. */
@NullMarked
package dev.verbatim.fastpath.text;

import org.jspecify.annotations.NullMarked;
