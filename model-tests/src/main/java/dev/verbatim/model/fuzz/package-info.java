/** The general fuzz targets, which hold each library to its model under faults, and campaigns that run many seeds. */
@NullMarked
package dev.verbatim.model.fuzz;

import org.jspecify.annotations.NullMarked;
