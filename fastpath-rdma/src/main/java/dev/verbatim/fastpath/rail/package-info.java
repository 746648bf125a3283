/** Queue pairs and the queues around them: posting, counting free entries, and routing each completion to its owner. */
@NullMarked
package dev.verbatim.fastpath.rail;

import org.jspecify.annotations.NullMarked;
