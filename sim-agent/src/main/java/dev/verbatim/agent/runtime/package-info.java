/** The JDK's threads, monitors, pools and randomness inside a simulation. It is loaded beside the simulator. */
@NullMarked
package dev.verbatim.agent.runtime;

import org.jspecify.annotations.NullMarked;
