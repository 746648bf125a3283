package dev.verbatim.verbs;

import java.net.InetAddress;
import java.util.List;

/**
 * A port as it was when queried.
 *
 * @param number counted from 1
 * @param state only an active port carries traffic
 * @param linkLayer InfiniBand or Ethernet
 * @param activeMtu the largest MTU that the link carries now
 * @param lid the local identifier on InfiniBand; 0 on Ethernet
 * @param needsGlobalRoute whether every path needs a global route header: on Ethernet, and on some virtual functions
 * @param maxMessageBytes the longest single request
 * @param gids the used slots of the GID table, by index
 * @param addresses the IP addresses at which the connection manager reaches this port, IPv4 first
 * @param megabitsPerSecond the nominal rate of the link, or 0 if it is not known
 */
public record PortInfo(
        int number,
        State state,
        LinkLayer linkLayer,
        Mtu activeMtu,
        int lid,
        boolean needsGlobalRoute,
        long maxMessageBytes,
        List<GidEntry> gids,
        List<InetAddress> addresses,
        int megabitsPerSecond) {

    /** The logical state of a link. */
    public enum State {
        /** There is no link. */
        DOWN,
        /** The link is up, but no subnet manager has configured it. */
        INITIALIZING,
        /** Configured, and about to become active. */
        ARMED,
        /** It carries traffic. */
        ACTIVE
    }

    /** Copies the lists. */
    public PortInfo {
        gids = List.copyOf(gids);
        addresses = List.copyOf(addresses);
    }

    /** Describes a port whose rate is not known. */
    public PortInfo(
            int number,
            State state,
            LinkLayer linkLayer,
            Mtu activeMtu,
            int lid,
            boolean needsGlobalRoute,
            long maxMessageBytes,
            List<GidEntry> gids,
            List<InetAddress> addresses) {
        this(number, state, linkLayer, activeMtu, lid, needsGlobalRoute, maxMessageBytes, gids, addresses, 0);
    }

    /** Returns whether the port carries traffic. */
    public boolean isActive() {
        return state == State.ACTIVE;
    }
}
