/**
 * The conformance suite: what any provider and device must do, as cases that run on one port. Start at {@link
 * dev.verbatim.model.conformance.Conformance}. It sees the verbs API alone, and needs no test framework.
 */
@NullMarked
package dev.verbatim.model.conformance;

import org.jspecify.annotations.NullMarked;
