/** Where a program runs: hosts, and the ranks of a job, in a simulation or on this machine. */
@NullMarked
package dev.verbatim.cli.platform;

import org.jspecify.annotations.NullMarked;
