package dev.verbatim.sim.transport;

import dev.verbatim.sim.memory.Rights;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.Transition;

/** What the transitions of a queue pair have set. */
public final class Attributes {
    private static final int FIXED_ACK_TIMEOUT_CODE = 17;
    private static final int FIXED_RNR_DELAY_CODE = 12;

    int portNumber = 1;
    int queueKey;
    int mtuBytes = Mtu.BYTES_256.bytes();
    int peerNumber;
    int readsServed;
    int readsInitiated;
    int rnrDelayCode;
    int ackTimeoutCode;
    int retryCount;
    int rnrRetryCount;
    private final DeviceProfile profile;

    private int rightBits;

    Attributes(DeviceProfile profile) {
        this.profile = profile;
    }

    void apply(Transition step) {
        portNumber = step.get(QueuePairAttribute.PORT).orElse(portNumber);
        rightBits = step.access().map(Rights::bitsOf).orElse(rightBits);
        queueKey = step.get(QueuePairAttribute.QUEUE_KEY).orElse(queueKey);
        mtuBytes = step.mtu().map(Mtu::bytes).orElse(mtuBytes);
        peerNumber = step.get(QueuePairAttribute.PEER_NUMBER).orElse(peerNumber);
        readsServed = step.get(QueuePairAttribute.READS_SERVED).orElse(readsServed);
        readsInitiated = step.get(QueuePairAttribute.READS_INITIATED).orElse(readsInitiated);
        rnrDelayCode = step.get(QueuePairAttribute.RNR_DELAY_CODE).orElse(rnrDelayCode);
        ackTimeoutCode = step.get(QueuePairAttribute.ACK_TIMEOUT_CODE).orElse(ackTimeoutCode);
        retryCount = step.get(QueuePairAttribute.RETRY_COUNT).orElse(retryCount);
        rnrRetryCount = step.get(QueuePairAttribute.RNR_RETRY_COUNT).orElse(rnrRetryCount);
        if (profile.has(Quirk.FIXED_TIMERS)) {
            ackTimeoutCode = FIXED_ACK_TIMEOUT_CODE;
            rnrDelayCode = FIXED_RNR_DELAY_CODE;
        }
    }

    boolean allows(Access right) {
        return Rights.include(rightBits, right) || profile.has(Quirk.IGNORES_QUEUE_PAIR_RIGHTS);
    }

    /** Returns how many packets a message takes; even an empty one takes one. */
    long packetsFor(long bytes) {
        return bytes <= mtuBytes ? 1 : Math.ceilDiv(bytes, mtuBytes);
    }
}
