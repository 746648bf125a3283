package dev.verbatim.sim.fabric;

import java.util.HashSet;
import java.util.Set;

/** A machine as the network sees it. */
public final class Node {
    public final String name;

    final Set<Node> cutOffFrom = new HashSet<>();

    private boolean powered = true;
    private int powerCuts;

    public Node(String name) {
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
        if (connected) {
            cutOffFrom.remove(other);
            other.cutOffFrom.remove(this);
        } else {
            cutOffFrom.add(other);
            other.cutOffFrom.add(this);
        }
    }

    boolean reaches(Node other) {
        return powered && other.powered && (cutOffFrom.isEmpty() || !cutOffFrom.contains(other));
    }
}
