/**
 * The bridge to Chronicle Bytes: bounded, revocable views of memory segments, and Chronicle's content as a source to
 * send. No other package of the library runs Chronicle's code.
 */
@NullMarked
package dev.verbatim.vbuf.bytes;

import org.jspecify.annotations.NullMarked;
