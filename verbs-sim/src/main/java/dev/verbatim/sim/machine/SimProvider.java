package dev.verbatim.sim.machine;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.FreeScheduler;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Provider;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The free-running simulator. As on real hardware, every host that a JVM opens is a view of the same machine, which has
 * two devices. Each pair of seed and profile has a machine of its own.
 */
public final class SimProvider implements Provider {
    private static final String SEED = "verbatim.sim.seed";
    private static final String PROFILE = "verbatim.sim.profile";
    private static final int DEVICES = 2;

    private record Choice(long seed, String profile) {}

    private static final Map<Choice, Machine> MACHINES = new ConcurrentHashMap<>();

    /** For {@link ServiceLoader}. */
    public SimProvider() {}

    @Override
    public String name() {
        return Machine.PROVIDER_NAME;
    }

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public boolean isSimulated() {
        return true;
    }

    @Override
    public List<String> settingNames() {
        // The last three are read by @SimulationTest.
        return List.of(SEED, PROFILE, "verbatim.replay", "verbatim.seeds", "verbatim.traces");
    }

    @Override
    public Host open(HostOptions options) {
        long seed = options.parsedSetting(SEED, Long::decode).orElse(0L);
        DeviceProfile profile =
                options.parsedSetting(PROFILE, DeviceProfile::named).orElseGet(DeviceProfile::strict);
        return MACHINES.computeIfAbsent(
                        new Choice(seed, profile.name()),
                        _ -> new Cluster(new FreeScheduler(seed), 0).add("simhost", profile, DEVICES))
                .open(options);
    }
}
