package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;

/**
 * A channel that is being opened without the connection manager. Its maker carries what that would: each side's
 * {@link #hello()} and {@link #address()} to the other's {@link #connect}, and then word that both have connected.
 */
public final class Pairing {
    private final RdmaChannel channel;
    private final Handshake handshake;

    Pairing(RdmaChannel channel, Handshake handshake) {
        this.channel = channel;
        this.handshake = handshake;
    }

    public Hello hello() {
        return handshake.hello(0);
    }

    /** Replaces the configured GID of the first rail, before its address is taken. */
    public void setGid(GidSelector gid) {
        QueuePair first = handshake.rails().getFirst().queuePair;
        first.setPath(first.path().gid(gid));
    }

    /** Returns the address of the first rail. */
    public QueuePairAddress address() {
        return handshake.rails().getFirst().queuePair.address();
    }

    /** Connects the first rail. From now on the channel receives, but it sends nothing yet. */
    public void connect(Hello peer, QueuePairAddress address) {
        channel.lifecycle.connectPaired(peer, address);
    }

    /** Lets the channel send, since the peer has connected too. */
    public void establish() {
        channel.lifecycle.establishPaired();
    }

    /** Waits for the further rails, which the two sides join by themselves. */
    public Channel awaitOpen() {
        channel.awaitOpen();
        return channel;
    }
}
