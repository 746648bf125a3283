/** The least that moves bytes through a device. */
@NullMarked
package dev.verbatim.examples.hello;

import org.jspecify.annotations.NullMarked;
