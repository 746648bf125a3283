package dev.verbatim.model.compatibility;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.RingArrival;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.BoardMembership;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The program that {@link TwoBuilds} runs on each build. Both ranks do the same, so all goes in both directions. */
public final class Peer {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final int LARGE = 200_000;
    private static final int[] SIZES = {0, 3, 100, 4000, 12_000, LARGE};
    private static final int BURST = 20;

    private final Job job;
    private final Arena arena;
    private final int rank;
    private final int other;

    private Peer(Job job, Arena arena) {
        this.job = job;
        this.arena = arena;
        this.rank = job.rank();
        this.other = 1 - rank;
    }

    /** Runs on the host named "rank0" or "rank1". */
    public static void run(Host host, int rank, Map<String, byte[]> board) {
        try (Arena arena = host.openArena();
                Job job = BoardMembership.join(host, rank, board)) {
            Peer peer = new Peer(job, arena);
            peer.useChannels(RendezvousMode.GET, Counter.GET_MESSAGES, 1, RingArrival.AUTO);
            peer.useChannels(RendezvousMode.PUT, Counter.PUT_MESSAGES, 2, RingArrival.IMMEDIATE);
            peer.useChannels(RendezvousMode.COPY, Counter.COPY_MESSAGES, 3, RingArrival.AUTO);
            peer.useOneSidedMemory();
        }
    }

    private void useChannels(RendezvousMode mode, Counter path, int rails, RingArrival arrival) {
        EndpointConfig config = EndpointConfig.defaults()
                .with(Setting.RENDEZVOUS, mode)
                .with(Setting.DEVICES, devices())
                .with(Setting.RAILS, rails * devices().size())
                .with(Setting.RING_ARRIVAL, arrival);
        try (Endpoint endpoint = Endpoint.open(job.host(), config)) {
            endpoint.listen(job.host().resolve("*:1"));
            String own = endpoint.group()
                    .devices()
                    .getFirst()
                    .port()
                    .addresses()
                    .getLast()
                    .getHostAddress();
            byte[] theirs = job.exchange(own.getBytes(StandardCharsets.US_ASCII), TIMEOUT)
                    .get(other);
            Channel dialled = endpoint.connect(
                    job.host().resolve(new String(theirs, StandardCharsets.US_ASCII) + ":1"), 100 + rank, TIMEOUT);
            Channel accepted = endpoint.accept(TIMEOUT);
            check(accepted.greeting() == 100 + other, "the greeting");
            List<Channel> channels = rank == 0 ? List.of(dialled, accepted) : List.of(accepted, dialled);
            for (Channel channel : channels) {
                exchangeMessages(channel);
                // Long enough for rings to be parked and for probes to go.
                endpoint.progressUntil(() -> false, Duration.ofSeconds(20));
                accessMemory(channel);
                for (Counter used : List.of(Counter.RING_MESSAGES, Counter.SEND_MESSAGES, path)) {
                    check(channel.counters().get(used) > 0, "the count of " + used);
                }
            }
            channels.getFirst().shutdown(TIMEOUT);
            Channel last = channels.getLast();
            if (rank == 0) {
                last.close();
            } else {
                check(
                        endpoint.progressUntil(() -> last.state() == Channel.State.CLOSED, TIMEOUT)
                                && last.failure().isEmpty(),
                        "the end of a channel that the peer has closed");
            }
        }
    }

    private List<DevicePort> devices() {
        return job.host().devices().stream()
                .map(device -> DevicePort.parse(device.name()))
                .toList();
    }

    private void exchangeMessages(Channel channel) {
        for (int size : SIZES) {
            int count = size == LARGE ? 2 : BURST;
            for (int tag = 0; tag < count; tag++) {
                channel.send(-tag, segment(rank + tag, size), TIMEOUT);
            }

            for (int tag = 0; tag < count; tag++) {
                try (RetainedMessage message = channel.receive(TIMEOUT)) {
                    check(message.tag() == -tag, "a tag");
                    checkBytes(message.segment(), other + tag, "a message of " + size + " bytes");
                    check(message.length() == size, "a length");
                }
            }
        }
    }

    private void accessMemory(Channel channel) {
        try (ExposedMemory exposed = channel.endpoint()
                .expose(arena.allocate(LARGE + 8, 8), Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC)) {
            RemoteMemory remote =
                    RemoteMemory.fromBytes(swap(channel, exposed.handle().toBytes()));
            channel.write(remote, 8, segment(rank, LARGE), TIMEOUT);
            MemorySegment read = arena.allocate(LARGE);
            channel.read(remote, 8, read, TIMEOUT);
            checkBytes(read, rank, "a remote read");
            check(
                    channel.fetchAdd(remote, 0, 5, TIMEOUT) == 0 && channel.compareSwap(remote, 0, 5, 6, TIMEOUT) == 5,
                    "an atomic");
            swap(channel, new byte[0]);
            checkBytes(exposed.segment().asSlice(8), other, "a remote write");
        }
    }

    private static byte[] swap(Channel channel, byte[] bytes) {
        channel.send(0, bytes, TIMEOUT);
        try (RetainedMessage message = channel.receive(TIMEOUT)) {
            return message.toByteArray();
        }
    }

    private void useOneSidedMemory() {
        try (OneSided memory = OneSided.open(
                job, OneSidedConfig.defaults().devices(devices()).rails(2).timeout(TIMEOUT))) {
            for (Pinning pinning : Pinning.values()) {
                try (Window window = memory.allocate(LARGE + 16, pinning)) {
                    useWindow(memory, window, 0);
                }
            }
            try (SymmetricHeap heap = memory.createHeap(1 << 20, Sharing.OFF)) {
                heap.allocate(100);
                long offset = heap.allocate(LARGE + 16);
                useWindow(memory, heap, offset);
                heap.free(offset);
            }
        }
    }

    /** Uses a lock word and a counter at an offset, and the data after them. */
    private void useWindow(OneSided memory, Window window, long offset) {
        for (int size : SIZES) {
            window.put(other, offset + 16, segment(rank + size, size));
            memory.barrier();
            checkBytes(window.local().asSlice(offset + 16, size), other + size, "a put of " + size + " bytes");
            MemorySegment got = arena.allocate(size);
            window.get(other, offset + 16, got);
            checkBytes(got, rank + size, "a get of " + size + " bytes");
            memory.barrier();
        }
        for (int holder = 0; holder < 2; holder++) {
            if (rank == holder) {
                window.lock(0, offset);
            }
            memory.barrier();
            check(rank == holder || !window.tryLock(0, offset), "a lock that the other rank holds");
            window.fetchAdd(1, offset + 8, 1);
            memory.barrier();
            if (rank == holder) {
                window.unlock(0, offset);
            }
        }
        check(window.fetchAdd(1, offset + 8, 0) == 4, "a counter");
        memory.barrier();
    }

    private MemorySegment segment(int seed, int size) {
        return arena.allocateFrom(JAVA_BYTE, pattern(seed, size));
    }

    private static byte[] pattern(int seed, int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    private static void checkBytes(MemorySegment actual, int seed, String what) {
        check(Arrays.equals(actual.toArray(JAVA_BYTE), pattern(seed, (int) actual.byteSize())), what);
    }

    private static void check(boolean holds, String what) {
        if (!holds) {
            throw new AssertionError(what + " is wrong");
        }
    }
}
