/** Which lines of a program took and gave back a vbuf or a registration, for the reports of hazard checks. */
@NullMarked
package dev.verbatim.vbuf.sites;

import org.jspecify.annotations.NullMarked;
