package dev.verbatim.model.episode;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.model.chain.Dice;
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
    private final Plot plot;
    private final Cast cast;

    private Episode(Topic topic, Plot plot, Cast cast) {
        this.topic = topic;
        this.plot = plot;
        this.cast = cast;
    }

    /** Draws an episode. */
    public static Episode draw(RandomGenerator random, Mix<Topic> mix) {
        Dice dice = new Dice(random);
        Topic topic = mix.pick(random);
        Plot plot = switch (topic) {
            case ENDING -> Ending.draw(dice);
            case STALL -> Stall.draw(dice);
            case LAST_WORDS -> LastWords.draw(dice);
            case DEADLINES -> Deadlines.draw(dice);
            case INSTALMENTS -> Instalments.draw(dice);
            case HOLDUP -> Holdup.draw(dice);
            case CROWDING -> Crowding.draw(dice);
            case UNNOTICED_LOSS -> UnnoticedLoss.draw(dice);
            case DIALLING -> Dialling.draw(dice);
            case EARLY_USE -> EarlyUse.draw(dice);
            case IDLING -> Idling.draw(dice);
            case RETENTION -> Retention.draw(dice);
            case REACHING -> Reaching.draw(dice);
            case HANDLING -> Handling.draw(dice);
            case FAULTY_CODE -> FaultyCode.draw(dice);
            case MISUSE -> Misuse.draw(dice);
            case TUNING -> Tuning.draw(dice);
            case SERVICE -> Service.draw(dice);
            case COLLECTIVE -> Collective.draw(dice);
            case HOSTILITY -> Hostility.draw(dice);
            case HOARDING -> Hoarding.draw(dice);
        };
        return new Episode(topic, plot, Cast.draw(dice));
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
        Stage stage = new Stage(sim, profile, near, far, cast, name);
        plot.play(stage);
        stage.finish();
    }

    @Override
    public String toString() {
        return plot + " with " + cast;
    }
}
