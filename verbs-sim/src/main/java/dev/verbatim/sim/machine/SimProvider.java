package dev.verbatim.sim.machine;

import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.Conditions;
import dev.verbatim.sim.schedule.FreeScheduler;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Provider;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The simulator behind {@code Verbs.open()}. A thread of a simulation gets its own host. For any other it runs free: as on
 * real hardware, every host that a JVM opens is a view of the same machine, which has two devices. Each combination of
 * settings has a machine of its own.
 */
public final class SimProvider implements Provider {
    private static final int DEVICES = 2;
    private static final int HAZARDS_REMEMBERED = 100;
    private static final List<String> SETTINGS_OF_TESTS =
            List.of("verbatim.replay", "verbatim.seeds", "verbatim.deterministic", "verbatim.traces");

    private static final Map<FreeSettings, Machine> MACHINES = new ConcurrentHashMap<>();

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
    public boolean runsCallingThread() {
        return SimulationScope.machine().isPresent();
    }

    @Override
    public List<String> settingNames() {
        return Stream.concat(FreeSettings.NAMES.stream(), SETTINGS_OF_TESTS.stream())
                .toList();
    }

    @Override
    public Host open(HostOptions options) {
        return SimulationScope.machine()
                .orElseGet(() -> {
                    SimulationScope.escaping();
                    return MACHINES.computeIfAbsent(FreeSettings.of(options), SimProvider::boot);
                })
                .open(options);
    }

    private static Machine boot(FreeSettings settings) {
        FreeSettings.misspelt()
                .forEach(name -> warn(name + " is no setting, and is ignored; there are " + FreeSettings.NAMES));
        boolean checked = settings.hazards() != FreeSettings.Hazards.OFF;
        FreeScheduler scheduler = new FreeScheduler(
                new Conditions(new Schedule(settings.seed(), true), settings.faults(), null, checked, 0, checked),
                settings.clock() == FreeSettings.ClockKind.REAL);
        Set<String> said = new HashSet<>();
        scheduler.hazardReporter.listen((hazard, host, description) -> {
            String report = hazard + " on " + host + ": " + description;
            // Once for each kind and place; the numbers of requests and queue pairs differ every time.
            if (said.size() < HAZARDS_REMEMBERED && said.add(report.replaceAll("(?<![:\\d])\\d+", ""))) {
                warn(report);
            }
            if (settings.hazards() == FreeSettings.Hazards.FAIL) {
                scheduler.hazardReporter.throwLater(report);
            }
        });
        return new Cluster(scheduler, 0).add("simhost", DeviceProfile.named(settings.profile()), DEVICES);
    }

    private static void warn(String warning) {
        System.getLogger("dev.verbatim.sim").log(System.Logger.Level.WARNING, warning);
    }
}
