package dev.verbatim.model.episode;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.Breach;
import dev.verbatim.model.channel.RogueHarness;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import java.util.List;
import java.util.stream.Stream;

/**
 * Peers that break the wire format besiege an endpoint: some in one known way each, and some at random.
 *
 * @param rogues how many of the latter there are
 */
record Hostility(List<Breach> breaches, int rogues, int rails, long seed) implements Script {
    static Hostility draw(Generator generator) {
        return new Hostility(
                Stream.generate(() -> generator.pick(Breach.values())).limit(4).toList(),
                generator.pick(0, 3),
                generator.pick(1, 2),
                generator.random().nextLong());
    }

    @Override
    public void play(Stage stage) {
        Host rogue = stage.addHost(
                "rogue", stage.profile.limits(DeviceProfile.strict().limits()));
        try (RogueHarness harness = new RogueHarness(stage.nearHost, stage.farHost, rogue, rails, seed)) {
            breaches.forEach(harness::punish);
            for (int left = rogues; left > 0; left--) {
                harness.rideOutRogue();
            }
            harness.finish();
        }
    }
}
