/** What the chains of actions on verbs and on channels share: two sides, the links between them, and the verdict. */
@NullMarked
package dev.verbatim.model.chain;

import org.jspecify.annotations.NullMarked;
