/** The connection manager, as drivers over librdmacm. Queue pairs stay with the caller. */
@NullMarked
package dev.verbatim.ibverbs.connection;

import org.jspecify.annotations.NullMarked;
