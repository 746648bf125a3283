package dev.verbatim.sim.door;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DomainDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import java.util.Set;
import java.util.stream.Stream;

/** A process outside the JVM. The drivers that it opens check nothing that the kernel would. */
public interface HostProcess {
    DeviceDriver openDevice(String name);

    /**
     * Registers memory with a domain of this process.
     *
     * @param deviceAddress by which requests name the first byte
     */
    RegionDriver register(
            DomainDriver domain,
            ForeignMemory memory,
            long start,
            long length,
            long deviceAddress,
            Set<Access> rights,
            Ordering ordering);

    /** Gives a completion queue another depth, or throws {@code INVALID} if it holds more completions than that. */
    void resize(CompletionQueueDriver queue, int depth);

    /** Reports a hazard, unless it is waived or the process has ended. */
    void raise(Hazard hazard, String description);

    /** Notes that the process has ended: its queue pairs send nothing more, and nothing is its fault any longer. */
    void end();

    /** Says what its queues hold and wait for. */
    Stream<String> describeQueues();
}
