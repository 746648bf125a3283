package dev.verbatim.sim.fabric;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A machine as the network sees it. */
public final class Node {
    public final String name;
    final int number;

    // The hosts that its packets do not reach: by the program's wish, and during so many faults.
    private final Set<Node> cutOffFrom = new HashSet<>();
    private final Map<Node, Integer> outages = new HashMap<>();

    private boolean powered = true;
    private int powerCuts;

    public Node(String name, int number) {
        this.number = number;
        this.name = name;
    }

    public void setPowered(boolean on) {
        powered = on;
        powerCuts += on ? 0 : 1;
    }

    /** Returns how often the machine has lost its power, and with it whatever it had yet to send. */
    public int powerCuts() {
        return powerCuts;
    }

    public void setConnected(Node other, boolean connected) {
        setReaches(other, connected);
        other.setReaches(this, connected);
    }

    /** Cuts or mends the way from here to there. */
    public void setReaches(Node other, boolean reaches) {
        if (reaches) {
            cutOffFrom.remove(other);
        } else {
            cutOffFrom.add(other);
        }
    }

    /** Counts a fault's beginning, with 1, or its end, with -1. Faults may overlap each other and the program's cuts. */
    public void countOutage(Node other, boolean bothWays, int change) {
        outages.merge(other, change, (before, _) -> before + change == 0 ? null : before + change);
        if (bothWays) {
            other.countOutage(this, false, change);
        }
    }

    boolean reaches(Node other) {
        return powered
                && other.powered
                && (cutOffFrom.isEmpty() || !cutOffFrom.contains(other))
                && (outages.isEmpty() || !outages.containsKey(other));
    }
}
