/** The seam through which the API's static factories reach the implementation without depending on it. */
@NullMarked
package dev.verbatim.fastpath.wiring;

import org.jspecify.annotations.NullMarked;
