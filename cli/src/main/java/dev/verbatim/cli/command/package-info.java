/** One class for each command: its flags, and what it reports. */
@NullMarked
package dev.verbatim.cli.command;

import org.jspecify.annotations.NullMarked;
