package dev.verbatim.verbs.checked;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.FakeProvider;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.SharedReceiveQueue;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SetUpFailureTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** Returns the number of calls made before closing began. */
    private static int useEverything(FakeProvider provider) {
        try (Host host = provider.open(HostOptions.defaults());
                Device device = host.openDevice();
                Selector selector = host.openSelector();
                ProtectionDomain pd = device.createProtectionDomain();
                CompletionChannel channel = device.createCompletionChannel();
                CompletionQueue cq = device.createCompletionQueue(
                        CompletionQueueSpec.ofDepth(8).channel(channel));
                SharedReceiveQueue shared = pd.createSharedReceiveQueue(8, 1);
                MemoryRegion _ = pd.allocate(4096);
                MemoryWindow _ = pd.createWindow();
                QueuePair direct = pd.createQueuePair(QueuePairSpec.reliable(cq).sharedReceiveQueue(shared));
                QueuePair active = pd.createQueuePair(QueuePairSpec.reliable(cq));
                QueuePair passive = pd.createQueuePair(QueuePairSpec.reliable(cq));
                AddressHandle _ = pd.createAddressHandle(direct.address());
                Listener listener = host.listen(host.resolve("*:0"));
                Connection _ = active.connect(listener.address(), new byte[0], TIMEOUT);
                ConnectionRequest request = listener.poll();
                Connection _ = request.accept(passive, new byte[0], TIMEOUT)) {
            selector.add(channel, () -> {});
            direct.connect(direct.address());
            host.route(listener.address(), TIMEOUT);
            device.awaitEvent(0);
            return provider.calls;
        }
    }

    @Test
    void whicheverCallFailsEveryDriverIsClosedOnce() {
        FakeProvider healthy = new FakeProvider("fake", 0, false);
        int setUpCalls = useEverything(healthy);
        assertThat(healthy.open).isEmpty();
        assertThat(setUpCalls).isBetween(40, healthy.calls - 1);
        for (int call = 1; call <= healthy.calls; call++) {
            FakeProvider failing = new FakeProvider("fake", 0, false);
            failing.failingCall = call;
            if (call <= setUpCalls) {
                assertThatThrownBy(() -> useEverything(failing), "call %d", call)
                        .hasMessageContaining("injected")
                        .hasNoSuppressedExceptions();
            } else {
                useEverything(failing);
            }
            assertThat(failing.open).as("after call %d", call).isEmpty();
        }
    }
}
