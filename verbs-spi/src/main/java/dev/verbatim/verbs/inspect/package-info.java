/**
 * How the libraries above verbs take part in a simulation's hazard checks, traces and reports, without seeing a
 * provider. It is exported to them and to the simulator alone.
 */
@NullMarked
package dev.verbatim.verbs.inspect;

import org.jspecify.annotations.NullMarked;
