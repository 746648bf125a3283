package dev.verbatim.model.episode;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DeviceLimits;
import java.time.Duration;
import java.util.Set;

/**
 * What any script may meet with.
 *
 * @param nearDials whether the endpoint under test connects, or else accepts
 * @param bystander whether it has a second channel, to a host that nothing happens to
 * @param warmUp how many messages a new channel carries each way first, which may give it rings
 * @param longRings whether rings hold more than a poll takes, and are polled by flags where that is sound
 * @param timeout both sides' {@link Setting#TIMEOUT}
 * @param nearProbes its {@link Setting#PEER_TIMEOUT}
 * @param farProbes that of its peer
 */
record EpisodeSetup(
        boolean nearDials,
        boolean bystander,
        int warmUp,
        boolean longRings,
        Duration timeout,
        Duration nearProbes,
        Duration farProbes,
        Hardware hardware) {
    /** How the devices fall short of their profile. */
    enum Hardware {
        COMPLETE,
        NO_OPTIONS,
        SHORT_QUEUES;

        DeviceProfile of(DeviceProfile profile) {
            return switch (this) {
                case COMPLETE -> profile;
                case NO_OPTIONS -> profile.capabilities(Set.of()).maxInlineBytes(16);
                case SHORT_QUEUES ->
                    profile.limits(new DeviceLimits(1024, 16, 1, 64, 340, 1 << 16, 1L << 32, 1, 1, 256, 1));
            };
        }
    }

    static EpisodeSetup draw(Generator generator) {
        // Mostly without probes, which would end a sleep that nothing else does.
        return new EpisodeSetup(
                generator.oneIn(2),
                generator.oneIn(3),
                generator.pick(0, 0, 1, 1, 7),
                generator.oneIn(5),
                Duration.ofSeconds(generator.pick(5, 7)),
                Duration.ofSeconds(generator.pick(0, 0, 0, 20, 30)),
                Duration.ofSeconds(generator.pick(0, 0, 0, 24)),
                generator.oneIn(4) ? generator.pick(Hardware.NO_OPTIONS, Hardware.SHORT_QUEUES) : Hardware.COMPLETE);
    }
}
