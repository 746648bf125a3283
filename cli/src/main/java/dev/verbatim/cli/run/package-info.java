/** Runs native commands on simulated hosts, seed by seed, and says how that went. */
@NullMarked
package dev.verbatim.cli.run;

import org.jspecify.annotations.NullMarked;
