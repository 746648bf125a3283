/** What the provider needs from Linux itself: descriptors, sleeping, C memory, interfaces, routes, and the wording of failures. */
@NullMarked
package dev.verbatim.ibverbs.system;

import org.jspecify.annotations.NullMarked;
