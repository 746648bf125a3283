/** What holds the user's memory until it is done: large messages, and access to exposed memory. */
@NullMarked
package dev.verbatim.fastpath.rendezvous;

import org.jspecify.annotations.NullMarked;
