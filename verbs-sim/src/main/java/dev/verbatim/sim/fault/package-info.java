/** What can go wrong in a simulation, chosen from the seed or scripted. */
@NullMarked
package dev.verbatim.sim.fault;

import org.jspecify.annotations.NullMarked;
