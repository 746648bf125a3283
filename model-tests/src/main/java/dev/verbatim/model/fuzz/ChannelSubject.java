package dev.verbatim.model.fuzz;

import dev.verbatim.model.chain.Dice;
import dev.verbatim.model.channel.ChannelActions;
import dev.verbatim.model.channel.ChannelChain;
import dev.verbatim.model.channel.ChannelOutcome;
import dev.verbatim.model.channel.ChannelSetup;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import java.util.random.RandomGenerator;

/** Channels between two endpoints, whose settings differ. */
final class ChannelSubject implements Subject<ChannelSubject.Settings> {
    private static final int SCENES = 40;
    private static final int DEVICES = 2;

    /** With {@code destructive} faults the workload is a {@link Conversation}, which can judge them. */
    record Settings(ChannelSetup setup, boolean destructive) {}

    @Override
    public Settings settings(RandomGenerator random) {
        return new Settings(ChannelSetup.draw(random), new Dice(random).oneIn(4));
    }

    @Override
    public Faults faults(Settings settings) {
        return settings.destructive() ? Faults.destructive() : Faults.hostile();
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        Host a = sim.addHost("a", profile, DEVICES);
        Host b = sim.addHost("b", profile, DEVICES);
        sim.mark("channel: damage reported", false);
        sim.mark("channel: damage ridden out", false);
        if (settings.destructive()) {
            new Conversation(sim, settings.setup()).run(a.name(), b.name());
            return;
        }
        try (ChannelChain chain = new ChannelChain(a, b, settings.setup())) {
            sim.workload(SCENES, ChannelActions::draw).forEach(scene -> scene.forEach(chain::apply));
            chain.finish();
            Subject.markAll(sim, "channel", ChannelOutcome.values(), chain.reached());
        }
    }
}
