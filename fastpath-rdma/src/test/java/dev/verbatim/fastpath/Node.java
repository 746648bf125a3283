package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** An endpoint, and a record of all that it delivered. */
final class Node implements EventHandler {
    final Endpoint endpoint;
    final List<Received> received = new ArrayList<>();
    final List<Channel> accepted = new ArrayList<>();
    final List<RetainedMessage> retained = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    final List<Channel> closed = new ArrayList<>();
    Consumer<Message> reaction = _ -> {};
    boolean polled = true;
    private InetSocketAddress address;

    record Received(int tag, ByteBuffer bytes) {
        static Received expected(int tag, int size) {
            return new Received(tag, ByteBuffer.wrap(Rig.pattern(tag, size)));
        }
    }

    Node(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    InetSocketAddress address() {
        if (address == null) {
            address = endpoint.listen(endpoint.host().resolve(endpoint.host().name() + ":7471"));
        }
        return address;
    }

    void retainEverything() {
        reaction = message -> retained.add(message.retain());
    }

    long count(Counter counter) {
        return endpoint.counters().get(counter);
    }

    /** Checks that exactly the test messages 0, 1, ... of these sizes were delivered. */
    void assertReceived(int... sizes) {
        assertThat(received)
                .containsExactlyElementsOf(IntStream.range(0, sizes.length)
                        .mapToObj(tag -> Received.expected(tag, sizes[tag]))
                        .toList());
    }

    void assertReceivedEach(int count, int size) {
        assertReceived(IntStream.generate(() -> size).limit(count).toArray());
    }

    @Override
    public String toString() {
        return "\n" + endpoint.config() + "\n" + endpoint.counters() + "\n"
                + endpoint.channels().stream().map(Channel::counters).toList() + "\n"
                + events.stream().distinct().toList();
    }

    @Override
    public void onMessage(Message message) {
        received.add(new Received(message.tag(), ByteBuffer.wrap(message.toByteArray())));
        reaction.accept(message);
    }

    @Override
    public void onAccepted(Channel channel) {
        accepted.add(channel);
    }

    @Override
    public void onConnected(Channel channel) {
        events.add("connected");
    }

    @Override
    public void onWritable(Channel channel) {
        events.add("writable");
    }

    @Override
    public void onSendComplete(Channel channel, long id) {
        events.add("sent " + id);
    }

    @Override
    public void onAccessComplete(Channel channel, long id, long fetched) {
        events.add("accessed " + id + " = " + fetched);
    }

    @Override
    public void onOperationFailed(Channel channel, long id, ChannelException cause) {
        events.add("failed " + id);
    }

    @Override
    public void onClosed(Channel channel, ChannelException cause) {
        closed.add(channel);
        events.add("closed " + (cause == null ? "in order" : cause.kind()));
    }
}
