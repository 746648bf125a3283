/** What a command has to say, as text for people or as JSON for programs, and the two ways in which it can fail. */
@NullMarked
package dev.verbatim.cli.report;

import org.jspecify.annotations.NullMarked;
