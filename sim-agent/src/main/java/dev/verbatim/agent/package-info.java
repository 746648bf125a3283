/** The Java agent that runs plain Java under the simulator. It has no API: start the JVM with {@code -javaagent}. */
@NullMarked
package dev.verbatim.agent;

import org.jspecify.annotations.NullMarked;
