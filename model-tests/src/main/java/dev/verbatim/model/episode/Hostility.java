package dev.verbatim.model.episode;

import dev.verbatim.model.chain.Dice;
import dev.verbatim.model.channel.Breach;
import dev.verbatim.model.channel.Siege;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import java.util.List;
import java.util.stream.Stream;

/**
 * Peers that break the wire format besiege an endpoint: some in one known way each, and some at random.
 *
 * @param rogues how many of the latter there are
 */
record Hostility(List<Breach> breaches, int rogues, int rails, long seed) implements Plot {
    static Hostility draw(Dice dice) {
        return new Hostility(
                Stream.generate(() -> dice.pick(Breach.values())).limit(4).toList(),
                dice.pick(0, 3),
                dice.pick(1, 2),
                dice.random().nextLong());
    }

    @Override
    public void play(Stage stage) {
        Host rogue = stage.addHost(
                "rogue", stage.profile.limits(DeviceProfile.strict().limits()));
        try (Siege siege = new Siege(stage.nearHost, stage.farHost, rogue, rails, seed)) {
            breaches.forEach(siege::punish);
            for (int left = rogues; left > 0; left--) {
                siege.rideOutRogue();
            }
            siege.finish();
        }
    }
}
