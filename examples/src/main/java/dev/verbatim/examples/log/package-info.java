/** A replicated log after Raft, in plain Java. It knows nothing of the simulator. */
@NullMarked
package dev.verbatim.examples.log;

import org.jspecify.annotations.NullMarked;
