/** Flow control: how many packets a sender may have outstanding, and when a receiver says so. */
@NullMarked
package dev.verbatim.fastpath.credit;

import org.jspecify.annotations.NullMarked;
