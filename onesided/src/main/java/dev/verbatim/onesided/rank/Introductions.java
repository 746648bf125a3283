package dev.verbatim.onesided.rank;

import dev.verbatim.onesided.collective.Collectives;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.verbs.QueuePairAddress;
import java.util.List;
import java.util.stream.Stream;

/** Connects the rails of all ranks. Each rail to the rank itself is connected to itself. */
final class Introductions {
    private record Card(String machine, List<QueuePairAddress> rails) {}

    private Introductions() {}

    /** Returns the name of each rank's machine. */
    static List<String> connectRails(
            String machine, Settings settings, Peers peers, Transfers transfers, Collectives collectives) {
        int rails = settings.rails().count();
        // These three decide which HCA serves a word, so ranks that differed would break each other's atomics.
        String call = "open(" + settings.hcas() + " devices, " + rails + " rails, regions of " + settings.regionBytes()
                + " bytes)";
        List<Card> cards = collectives.exchange(
                call,
                () -> {},
                (rank, out) -> {
                    Wire.putText(out, machine);
                    transfers
                            .queuePairsTo(rank)
                            .forEach(rail -> Wire.putBytes(out, rail.address().toBytes()));
                },
                (_, in) -> new Card(
                        Wire.getText(in),
                        Stream.generate(() -> QueuePairAddress.fromBytes(Wire.getBytes(in)))
                                .limit(rails)
                                .toList()));
        collectives.agree(call, () -> {
            for (int rank = 0; rank < cards.size(); rank++) {
                // The rails to a rank that has been lost since it sent its card are destroyed already.
                for (int rail = 0; rail < rails && !peers.isLost(rank); rail++) {
                    transfers
                            .queuePairsTo(rank)
                            .get(rail)
                            .connect(cards.get(rank).rails().get(rail));
                }
            }
        });
        return cards.stream().map(Card::machine).toList();
    }
}
