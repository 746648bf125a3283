package dev.verbatim.benchmarks;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.RemoteRegion;

/** A WRITE between two simulated hosts, from its post to its completion. */
final class SteppedWrite {
    final Simulation simulation = Simulation.builder()
            .profile(DeviceProfile.infiniBand())
            .hazardChecks(false)
            .build();

    private final long bytes;
    private final Writer sender;
    private final RemoteRegion target;

    SteppedWrite(long bytes) {
        this.bytes = bytes;
        this.sender = new Writer(simulation.addHost("a"), bytes);
        Writer receiver = new Writer(simulation.addHost("b"), bytes);
        sender.queuePair.connect(receiver.queuePair.address());
        receiver.queuePair.connect(sender.queuePair.address());
        this.target = receiver.region.remote();
    }

    void run() {
        sender.post(bytes, target);
        while (simulation.step()) {}
        if (sender.poll() != 1) {
            throw new IllegalStateException("the WRITE did not complete");
        }
    }
}
