package dev.verbatim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.verbatim.verbs.Host;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class WakeIdlersTest {
    private static final int CALLS = 1000;

    @Test
    void wakingIdlersAllocatesNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Simulation sim = Simulation.create(1)) {
            Host host = sim.addHost("a");
            host.wakeIdlers();
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int call = 0; call < CALLS; call++) {
                host.wakeIdlers();
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(CALLS);
        }
    }
}
