/**
 * A reference model of verbs, and the driver that holds any device to it. {@link dev.verbatim.model.verbs.VerbsChain}
 * applies {@linkplain dev.verbatim.model.verbs.VerbsAction actions}, which are plain data, to both. The model shares no
 * code with the simulator.
 */
@NullMarked
package dev.verbatim.model.verbs;

import org.jspecify.annotations.NullMarked;
