package dev.verbatim.sim.fabric;

import java.util.HashSet;
import java.util.Set;

/** A machine as the network sees it. */
public final class Node {
    public final String name;

    final Set<Node> cutOffFrom = new HashSet<>();

    private boolean powered = true;

    public Node(String name) {
        this.name = name;
    }

    public void setPowered(boolean on) {
        powered = on;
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
