/** The flags that commands share, and how their values are read. */
@NullMarked
package dev.verbatim.cli.option;

import org.jspecify.annotations.NullMarked;
