/** The numbers, structs and C functions of 64-bit Linux. A test compares each with the C headers. */
@NullMarked
package dev.verbatim.linux.abi;

import org.jspecify.annotations.NullMarked;
