package dev.verbatim.model.conformance;

import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Transport;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * How a case wants its two ends made.
 *
 * @param transport of both
 * @param changeA adjusts the requester
 * @param changeB adjusts the responder
 * @param options what else differs from two plain ends in RTS
 */
record Setup(
        Transport transport,
        UnaryOperator<QueuePairSpec> changeA,
        UnaryOperator<QueuePairSpec> changeB,
        Set<Option> options) {
    /** A 1 KiB MTU makes 3000 bytes three packets; the long timeout rides out a stalled machine. */
    static final PathSettings PATH_SETTINGS =
            PathSettings.defaults().maxMtu(Mtu.BYTES_1024).ackTimeoutCode(17);

    enum Option {
        IN_RESET,
        WITH_CHANNEL,
        B_ON_SHARED_QUEUE
    }

    static Setup of(Transport transport) {
        return new Setup(transport, spec -> spec, spec -> spec, Set.of());
    }

    Setup a(UnaryOperator<QueuePairSpec> change) {
        return new Setup(transport, change, changeB, options);
    }

    Setup b(UnaryOperator<QueuePairSpec> change) {
        return new Setup(transport, changeA, change, options);
    }

    /** Adjusts the requester's path settings. */
    Setup path(UnaryOperator<PathSettings> change) {
        return a(spec -> changeA.apply(spec).path(change.apply(spec.path())));
    }

    /** Makes the requester give up soon on a silent peer. */
    Setup impatient() {
        return path(path -> path.ackTimeoutCode(9).retryCount(1));
    }

    Setup inReset() {
        return with(Option.IN_RESET);
    }

    /** Puts all four completion queues on {@link Rig#channel()}. */
    Setup withChannel() {
        return with(Option.WITH_CHANNEL);
    }

    /** Gives the responder its receives from {@link Rig#sharedQueue()}. */
    Setup withSharedQueue() {
        return with(Option.B_ON_SHARED_QUEUE);
    }

    /** Makes both ends, and returns the requester. */
    End build(Rig rig) {
        if (transport != Transport.RC) {
            // The next case may get the same numbers, and UC and UD would take this one's packets whatever their
            // sequence.
            rig.own(rig::pause);
        }
        CompletionQueueSpec completions = CompletionQueueSpec.ofDepth(End.COMPLETION_DEPTH);
        if (options.contains(Option.WITH_CHANNEL)) {
            completions = completions.channel(rig.channel());
        }
        boolean shared = options.contains(Option.B_ON_SHARED_QUEUE);
        End a = new End(rig, End.Side.A, transport, completions, changeA);
        End b = new End(
                rig,
                End.Side.B,
                transport,
                completions,
                spec -> changeB.apply(shared ? spec.sharedReceiveQueue(rig.sharedQueue()) : spec));
        a.pairWith(b);
        if (!options.contains(Option.IN_RESET)) {
            a.connect();
            b.connect();
        }
        return a;
    }

    private Setup with(Option option) {
        Set<Option> more = EnumSet.of(option);
        more.addAll(options);
        return new Setup(transport, changeA, changeB, more);
    }
}
