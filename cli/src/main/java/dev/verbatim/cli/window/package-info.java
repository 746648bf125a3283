/** The program that {@code verbatim onesided} runs on each rank. */
@NullMarked
package dev.verbatim.cli.window;

import org.jspecify.annotations.NullMarked;
