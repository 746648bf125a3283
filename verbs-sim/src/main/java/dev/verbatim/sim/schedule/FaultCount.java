package dev.verbatim.sim.schedule;

/**
 * What became of one kind of fault in a run, or in many.
 *
 * @param withheld how often it was due where a queue pair's settings could not have survived it
 */
public record FaultCount(long opportunities, long strikes, long withheld) {
    public FaultCount plus(FaultCount other) {
        return new FaultCount(opportunities + other.opportunities, strikes + other.strikes, withheld + other.withheld);
    }
}
