/** The {@code verbatim} command: its entry point, and how failures become messages and exit statuses. */
@NullMarked
package dev.verbatim.cli;

import org.jspecify.annotations.NullMarked;
