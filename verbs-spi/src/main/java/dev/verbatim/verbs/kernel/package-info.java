/** What Linux fixes, for the modules that meet it: how C structs are declared, and the legal steps of a queue pair. */
@NullMarked
package dev.verbatim.verbs.kernel;

import org.jspecify.annotations.NullMarked;
