package dev.verbatim.model.episode;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.chain.Mix;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.random.RandomGenerator;

/** One step of a workload. It depends on no other, so a failure shrinks to a single one. */
public final class Episode {
    /** What an episode is about. */
    public enum Topic {
        ENDING(8),
        STALL(8),
        LAST_WORDS(3),
        DEADLINES(2),
        INSTALMENTS(4),
        HOLDUP(3),
        CROWDING(2),
        UNNOTICED_LOSS(2),
        DIALLING(4),
        EARLY_USE(2),
        IDLING(4),
        RETENTION(3),
        REACHING(3),
        HANDLING(4),
        FAULTY_CODE(3),
        MISUSE(2),
        TUNING(2),
        SERVICE(2),
        COLLECTIVE(3),
        HOSTILITY(2),
        HOARDING(3);

        private final int weight;

        Topic(int weight) {
            this.weight = weight;
        }
    }

    /** The mix that has every topic. */
    public static final Mix<Topic> USUAL = Mix.of(Topic.values(), topic -> topic.weight);

    private final Topic topic;
    private final Script script;
    private final EpisodeSetup setup;

    private Episode(Topic topic, Script script, EpisodeSetup setup) {
        this.topic = topic;
        this.script = script;
        this.setup = setup;
    }

    /** Draws an episode. */
    public static Episode draw(RandomGenerator random, Mix<Topic> mix) {
        Generator generator = new Generator(random);
        Topic topic = mix.pick(random);
        Script script = switch (topic) {
            case ENDING -> Ending.draw(generator);
            case STALL -> Stall.draw(generator);
            case LAST_WORDS -> LastWords.draw(generator);
            case DEADLINES -> Deadlines.draw(generator);
            case INSTALMENTS -> Instalments.draw(generator);
            case HOLDUP -> Holdup.draw(generator);
            case CROWDING -> Crowding.draw(generator);
            case UNNOTICED_LOSS -> UnnoticedLoss.draw(generator);
            case DIALLING -> Dialling.draw(generator);
            case EARLY_USE -> EarlyUse.draw(generator);
            case IDLING -> Idling.draw(generator);
            case RETENTION -> Retention.draw(generator);
            case REACHING -> Reaching.draw(generator);
            case HANDLING -> Handling.draw(generator);
            case FAULTY_CODE -> FaultyCode.draw(generator);
            case MISUSE -> Misuse.draw(generator);
            case TUNING -> Tuning.draw(generator);
            case SERVICE -> Service.draw(generator);
            case COLLECTIVE -> Collective.draw(generator);
            case HOSTILITY -> Hostility.draw(generator);
            case HOARDING -> Hoarding.draw(generator);
        };
        return new Episode(topic, script, EpisodeSetup.draw(generator));
    }

    /** Returns what it is about. */
    public Topic topic() {
        return topic;
    }

    /**
     * Plays it from the thread that drives the simulation, which must have no faults but survivable ones.
     *
     * @param near the settings of the endpoint under test, for two channels and two devices at most
     * @param far those of its peer
     * @param name sets its hosts apart from those of other episodes
     */
    public void play(Simulation sim, DeviceProfile profile, EndpointConfig near, EndpointConfig far, String name) {
        Stage stage = new Stage(sim, profile, near, far, setup, name);
        script.play(stage);
        stage.finish();
    }

    @Override
    public String toString() {
        return script + " with " + setup;
    }
}
