package dev.verbatim.model.smoke;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.SOLICITED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each kind of event and of waiting, once, on whichever provider is selected. */
@Tag("neutral")
class EventSmokeTest {
    private static final byte[] HELLO = {1, 2, 3};
    private static final byte[] ANSWER = {4, 5};

    @AutoClose
    private final Rig rig = new Rig();

    private final MemoryRegion memory = rig.region();

    @Test
    void aSelectorWakesForAnArmedQueueUntilItsChannelIsRemoved() {
        CompletionChannel channel = rig.own(rig.device.createCompletionChannel());
        CompletionQueue arrivals = rig.own(
                rig.device.createCompletionQueue(CompletionQueueSpec.ofDepth(4).channel(channel)));
        QueuePair sender = rig.queuePair(Transport.RC);
        QueuePair receiver = rig.queuePair(QueuePairSpec.reliable(arrivals));
        Rig.connect(sender, receiver);
        Selector selector = rig.own(rig.host.openSelector());
        AtomicInteger readiness = new AtomicInteger();
        selector.add(channel, readiness::incrementAndGet);
        assertThat(channel.poll()).isNull();

        arrivals.armSolicited();
        receiver.postReceive(1, memory, 0, 8);
        sender.postSend(2, memory, 8, 8, SOLICITED);
        rig.until(() -> selector.select(rig.deadline()) > 0);
        assertThat(readiness).hasValue(1);

        selector.remove(channel);
        assertThat(selector.selectNow()).isZero();
        assertThat(channel.poll()).isSameAs(arrivals);
        assertThat(channel.poll()).isNull();
    }

    @Test
    void aWakeupEndsTheNextSelect() {
        Selector selector = rig.own(rig.host.openSelector());
        long deadline = rig.deadline();
        selector.wakeup();

        assertThat(selector.select(deadline)).isZero();
        assertThat(rig.host.nanoTime()).isLessThan(deadline);
    }

    @Test
    void aSharedQueueReportsFallingBelowItsLimit() {
        SharedReceiveQueue shared = rig.own(rig.domain.createSharedReceiveQueue(4, 1));
        QueuePair sender = rig.queuePair(Transport.RC);
        Rig.connect(
                sender, rig.queuePair(QueuePairSpec.reliable(rig.completions).sharedReceiveQueue(shared)));
        shared.postReceive(1, memory, 0, 8);
        shared.postReceive(2, memory, 8, 8);
        shared.armLimit(2);
        assertThat(shared.depth()).isGreaterThanOrEqualTo(4);
        assertThat(shared.limit()).isEqualTo(2);
        assertThat(rig.device.pollEvent()).isNull();

        sender.postSend(3, memory, 16, 8, UNSIGNALED);

        assertThat(rig.device.awaitEvent(rig.deadline()))
                .isEqualTo(new AsyncEvent(AsyncEvent.Kind.SRQ_LIMIT_REACHED, shared, 0));
        assertThat(shared.limit()).isZero();
        rig.success(1);
    }

    @Test
    void aConnectionCarriesPrivateDataThenMessagesThenItsEnd() {
        Listener listener = listen();
        assertThat(rig.host.route(listener.address(), Rig.PATIENCE)).isEqualTo(rig.device.devicePort());
        QueuePair serving = rig.queuePair(Transport.RC);
        Connection client = startConnect(listener.address());

        ConnectionRequest request = awaitRequest(listener, client);
        assertThat(request.privateData()).startsWith(HELLO);
        Connection server = rig.own(request.startAccept(serving, ANSWER, Rig.PATIENCE));
        rig.until(() -> Stream.of(client.poll(), server.poll()).noneMatch(Connection.State.CONNECTING::equals));
        client.awaitEstablished();
        server.awaitEstablished();
        assertThat(client.privateData()).startsWith(ANSWER);

        memory.segment().set(JAVA_LONG, 0, 42);
        client.queuePair().postRead(1, memory, 8, 8, memory.remote(), 0, SIGNALED);
        rig.success(1);
        serving.postRead(2, memory, 16, 8, memory.remote(), 8, SIGNALED);
        rig.success(2);
        assertThat(memory.segment().get(JAVA_LONG, 16)).isEqualTo(42);

        client.disconnect();
        assertThat(server.awaitDisconnected(rig.deadline())).isTrue();
    }

    @Test
    void aRejectionCarriesPrivateData() {
        Listener listener = listen();
        Connection client = startConnect(listener.address());

        awaitRequest(listener, client).reject(ANSWER);

        assertThatThrownBy(client::awaitEstablished)
                .isInstanceOfSatisfying(
                        ConnectionRejectedException.class,
                        rejection -> assertThat(rejection.privateData()).startsWith(ANSWER));
    }

    @Test
    void aPortTakesOneListenerAndRefusesConnectionsWithoutOne() {
        Listener listener = listen();
        InetSocketAddress address = listener.address();
        assertThatThrownBy(() -> rig.host.listen(address))
                .isInstanceOfSatisfying(
                        VerbsException.class,
                        failure -> assertThat(failure.reason()).isEqualTo(Reason.BUSY));

        listener.close();

        assertThatThrownBy(startConnect(address)::awaitEstablished).isInstanceOf(ConnectionRejectedException.class);
    }

    private Listener listen() {
        return rig.own(rig.host.listen(
                new InetSocketAddress(rig.device.port().addresses().getFirst(), 0)));
    }

    private Connection startConnect(InetSocketAddress address) {
        return rig.own(rig.queuePair(Transport.RC).startConnect(address, HELLO, Rig.PATIENCE));
    }

    private ConnectionRequest awaitRequest(Listener listener, Connection client) {
        long deadline = rig.deadline();
        while (true) {
            assertThat(client.poll()).isEqualTo(Connection.State.CONNECTING);
            ConnectionRequest request = listener.poll();
            if (request != null) {
                return rig.own(request);
            }
            rig.host.idle(deadline);
        }
    }
}
