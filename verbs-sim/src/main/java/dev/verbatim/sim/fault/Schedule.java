package dev.verbatim.sim.fault;

/**
 * The timing of a simulation.
 *
 * @param seed decides every choice that the simulation makes
 * @param jitter whether latencies and wake-ups vary a little; without it, a trace is easier to read
 */
public record Schedule(long seed, boolean jitter) {}
