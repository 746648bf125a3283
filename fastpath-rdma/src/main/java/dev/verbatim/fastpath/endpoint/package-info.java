/** Puts the parts together as endpoints and groups, and takes them apart again. */
@NullMarked
package dev.verbatim.fastpath.endpoint;

import org.jspecify.annotations.NullMarked;
