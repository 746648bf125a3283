/**
 * The C declarations of libibverbs, librdmacm and libc that the provider uses, for 64-bit Linux on x86 and Arm.
 *
 * <p>Pointers are plain {@code long}s and nothing here is checked: the layer above vouches for every address. Each
 * {@link dev.verbatim.ibverbs.abi.Struct}, {@link dev.verbatim.ibverbs.abi.CFunction} and public {@code int} constant
 * in this package is found by reflection and compared with the installed headers, so constants keep their C names.
 */
@NullMarked
package dev.verbatim.ibverbs.abi;

import org.jspecify.annotations.NullMarked;
