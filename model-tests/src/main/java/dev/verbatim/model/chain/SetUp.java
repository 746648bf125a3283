package dev.verbatim.model.chain;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.sim.HostUsage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.util.List;
import java.util.function.Supplier;

/** Carries a chain's own set-up past the failures that a simulation injects. */
public final class SetUp {
    private SetUp() {}

    /** Repeats a call for as long as an injected fault fails it, which must leave nothing open on the host. */
    public static <T> T despiteFaults(Simulation sim, Host host, Supplier<T> call) {
        while (true) {
            int struck = sim.injections().size();
            HostUsage before = sim.usage(host.name());
            try {
                return call.get();
            } catch (VerbsException failure) {
                if (sim.injections().stream().skip(struck).noneMatch(each -> each.fault() == Fault.SETUP_FAILURE)) {
                    throw failure;
                }
                HostUsage after = sim.usage(host.name());
                expect("why a set-up fails", failure.reason(), Reason.OUT_OF_RESOURCES);
                expect(
                        "the objects, pinned bytes and allocated bytes after a failed set-up",
                        List.of(after.openObjects(), after.pinnedBytes(), after.allocatedBytes()),
                        List.of(before.openObjects(), before.pinnedBytes(), before.allocatedBytes()));
            }
        }
    }
}
