package dev.verbatim.model.compatibility;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs {@code Peer} on two builds of the libraries in one simulation, for {@code scripts/test-peers}. Each argument is a
 * build's class path; the SPI and the simulator come from this program's own.
 */
final class TwoBuilds {
    private static final String ENDPOINT = "dev/verbatim/fastpath/Endpoint.class";

    private TwoBuilds() {}

    public static void main(String[] classPaths) throws Exception {
        if (ClassLoader.getSystemResource(ENDPOINT) != null) {
            throw new IllegalStateException(
                    "the libraries are on the shared class path, so both peers would use those");
        }
        List<Method> builds = List.of(load(classPaths[0]), load(classPaths[1]));
        int seed = 0;
        for (DeviceProfile profile : DeviceProfile.builtIn()) {
            for (Faults faults : List.of(Faults.none(), Faults.hostile())) {
                run(Simulation.builder().seed(++seed).faults(faults), profile, 1, builds);
                run(Simulation.builder().seed(++seed).faults(faults), profile, 1, builds.reversed());
            }
        }
        // The builds choose the GIDs of further rails differently.
        for (int devices : List.of(1, 2)) {
            DeviceProfile profile = DeviceProfile.strict().subnets(2);
            run(Simulation.builder().seed(++seed), profile, devices, builds);
            run(Simulation.builder().seed(++seed), profile, devices, builds.reversed());
        }
    }

    private static void run(Simulation.Builder settings, DeviceProfile profile, int devices, List<Method> ranks) {
        Map<String, byte[]> board = new HashMap<>();
        try (Simulation sim = settings.build()) {
            for (int rank : List.of(0, 1)) {
                sim.addHost("rank" + rank, profile, devices);
                sim.spawn("rank" + rank, host -> ranks.get(rank).invoke(null, host, rank, board));
            }
            sim.run();
            sim.checkForLeaks();
        }
    }

    private static Method load(String classPath) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getSystemClassLoader());
        return loader.loadClass(TwoBuilds.class.getPackageName() + ".Peer")
                .getMethod("run", Host.class, int.class, Map.class);
    }
}
