/** The programs that send and check messages. They know endpoints and hosts, and never which provider they run on. */
@NullMarked
package dev.verbatim.cli.traffic;

import org.jspecify.annotations.NullMarked;
