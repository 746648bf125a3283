/** A server and a client on channels. */
@NullMarked
package dev.verbatim.examples.echo;

import org.jspecify.annotations.NullMarked;
