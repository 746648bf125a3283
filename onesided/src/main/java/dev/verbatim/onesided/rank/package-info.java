/** One rank as a whole: how its parts are opened, joined and closed, and how it makes and frees windows. */
@NullMarked
package dev.verbatim.onesided.rank;

import org.jspecify.annotations.NullMarked;
