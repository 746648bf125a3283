/** SEND and receive on raw verbs, through the connection manager. */
@NullMarked
package dev.verbatim.examples.pingpong;

import org.jspecify.annotations.NullMarked;
