package dev.verbatim.model.safety;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Verbs;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Misuse that takes a second host, or a closed one, which a conformance case does not have. */
@Tag("neutral")
class HostBoundaryTest {
    private final Loopback loop = new Loopback();
    private final Device foreign =
            loop.own(Simulation.create(1)).addHost("elsewhere").openDevice();

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void anotherMachinesRegionIsRefused() {
        QueuePair qp = loop.queuePair(RC);
        MemoryRegion region = foreign.createProtectionDomain().allocate(64, LOCAL_WRITE);

        assertRefused(() -> qp.postSend(1, region, 0, 8, SIGNALED));
        assertRefused(() -> qp.postReceive(2, region, 0, 8));
    }

    @Test
    void anotherMachinesQueuesAreRefused() {
        CompletionQueue completions = foreign.createCompletionQueue(4);
        SharedReceiveQueue receives = foreign.createProtectionDomain().createSharedReceiveQueue(4, 1);

        assertRefused(() -> loop.queuePair(QueuePairSpec.reliable(completions)));
        assertRefused(
                () -> loop.queuePair(QueuePairSpec.reliable(loop.completions).sharedReceiveQueue(receives)));
    }

    @Test
    void anotherMachinesWindowIsRefused() {
        QueuePair qp = loop.queuePair(RC);
        MemoryWindow window = foreign.createProtectionDomain().createWindow();

        assertRefused(
                () -> qp.post(loop.domain.newSendBatch(1).bind(1, window, loop.region, 0, 8, Set.of(REMOTE_READ))));
    }

    @Test
    void aSelectorRefusesAnotherHostsSource() {
        Selector selector = loop.own(loop.host.openSelector());

        assertRefused(() -> selector.add(foreign, () -> {}));
    }

    @Test
    void aClosedHostOpensNothing() {
        InetSocketAddress address =
                new InetSocketAddress(loop.device.port().addresses().getFirst(), 0);
        Host host = Verbs.open();
        host.close();
        host.close();

        for (Runnable use :
                List.<Runnable>of(host::openDevice, host::devices, host::openSelector, () -> host.listen(address))) {
            assertThatThrownBy(use::run)
                    .isExactlyInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
        }
    }

    private static void assertRefused(Runnable misuse) {
        assertThatThrownBy(misuse::run).isExactlyInstanceOf(IllegalArgumentException.class);
    }
}
