/** The changes to the JDK's classes and to the program's. */
@NullMarked
package dev.verbatim.agent.rewrite;

import org.jspecify.annotations.NullMarked;
