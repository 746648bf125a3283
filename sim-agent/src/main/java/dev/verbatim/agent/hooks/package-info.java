/** What rewritten code calls. The agent defines these classes in the boot loader, so that the JDK's can call them too. */
@NullMarked
package dev.verbatim.agent.hooks;

import org.jspecify.annotations.NullMarked;
