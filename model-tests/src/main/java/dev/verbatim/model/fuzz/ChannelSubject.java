package dev.verbatim.model.fuzz;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.chain.Mix;
import dev.verbatim.model.channel.ChannelActions;
import dev.verbatim.model.channel.ChannelChain;
import dev.verbatim.model.channel.ChannelOutcome;
import dev.verbatim.model.channel.ChannelSetup;
import dev.verbatim.model.episode.Episode;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.PathSettings;
import java.util.EnumSet;
import java.util.Set;
import java.util.random.RandomGenerator;

/** Endpoints and channels, whose settings differ. */
final class ChannelSubject implements Subject<ChannelSubject.Settings> {
    private static final int SCENES = 40;
    private static final int EPISODES = 4;
    private static final int DEVICES = 2;

    /** What a seed runs. */
    sealed interface Settings {}

    private record Chain(ChannelSetup setup, Mix<ChannelActions.Scene> mix) implements Settings {}

    private record Episodes(ChannelSetup setup, Mix<Episode.Topic> mix) implements Settings {}

    /** The one workload that can judge destructive faults wherever they strike. */
    private record Talk(ChannelSetup setup) implements Settings {}

    @Override
    public Settings settings(RandomGenerator random) {
        Generator generator = new Generator(random);
        int share = random.nextInt(10);
        if (share < 5) {
            return new Episodes(ChannelSetup.draw(random, End.LINKS), Episode.USUAL.vary(random));
        }
        ChannelSetup drawn = ChannelSetup.draw(random);
        ChannelSetup setup = generator.oneIn(4) ? drawn.stretch(random) : drawn;
        return share < 8
                ? new Chain(setup, generator.oneIn(3) ? ChannelActions.USUAL : ChannelActions.USUAL.vary(random))
                : new Talk(setup);
    }

    @Override
    public Faults faults(Settings settings) {
        return settings instanceof Talk ? Faults.destructive() : Faults.hostile();
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        sim.mark("channel: damage reported", false);
        sim.mark("channel: damage ridden out", false);
        sim.mark("channel: reconnected after damage", false);
        switch (settings) {
            case Episodes(ChannelSetup setup, Mix<Episode.Topic> mix) -> {
                Set<Episode.Topic> played = EnumSet.noneOf(Episode.Topic.class);
                EndpointConfig near = brisk(fit(setup, profile).a().simulated());
                EndpointConfig far = brisk(fit(setup, profile).b().simulated());
                int number = 0;
                for (Episode episode : sim.workload(EPISODES, random -> Episode.draw(random, mix))) {
                    episode.play(sim, profile.without(Quirk.FIXED_TIMERS), near, far, Integer.toString(number++));
                    played.add(episode.topic());
                }
                Subject.markAll(sim, "channel", Episode.Topic.values(), played);
            }
            case Talk(ChannelSetup setup) ->
                new Conversation(sim, fit(setup, profile))
                        .run(
                                sim.addHost("a", profile, DEVICES).name(),
                                sim.addHost("b", profile, DEVICES).name());
            case Chain(ChannelSetup setup, Mix<ChannelActions.Scene> mix) -> {
                try (ChannelChain chain = new ChannelChain(
                        sim.addHost("a", profile, DEVICES), sim.addHost("b", profile, DEVICES), fit(setup, profile))) {
                    sim.workload(SCENES, random -> ChannelActions.draw(random, mix))
                            .forEach(scene -> scene.forEach(chain::apply));
                    chain.finish();
                    Subject.markAll(sim, "channel", ChannelOutcome.values(), chain.reached());
                }
            }
        }
    }

    /** Episodes judge times closely, for which a loss must cost little. */
    private static EndpointConfig brisk(EndpointConfig config) {
        return config.path(config.path().ackTimeoutCode(PathSettings.defaults().ackTimeoutCode()));
    }

    private static ChannelSetup fit(ChannelSetup setup, DeviceProfile profile) {
        return profile.capabilities().contains(Capability.SHARED_RECEIVE_QUEUES) ? setup : setup.withoutSharedQueues();
    }
}
