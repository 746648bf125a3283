package dev.verbatim.examples.kv;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/** One connection to the service, for one thread. After a {@link VerbsException}, close it and connect again. */
final class KeyValueClient implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final EndpointConfig CONFIG = EndpointConfig.defaults()
            .with(Setting.BUFFER_BYTES, 512)
            .with(Setting.RING_SLOT_BYTES, 256)
            .with(Setting.SHARED_RECEIVES_INITIAL, 8)
            .with(Setting.POOL_INITIAL, 16);

    private final Entry copy = new Entry(MemorySegment.ofArray(new long[Entry.BYTES / Long.BYTES]));
    private final Host host;
    private final Endpoint endpoint;
    private final Channel channel;
    private final RemoteMemory table;
    private int tornReads;

    KeyValueClient(Host host, InetSocketAddress server) {
        this.host = host;
        endpoint = Endpoint.open(host, CONFIG);
        try {
            channel = endpoint.connect(server, TIMEOUT);
            try (RetainedMessage welcome = channel.receive(TIMEOUT)) {
                table = RemoteMemory.fromBytes(welcome.toByteArray());
            }
        } catch (RuntimeException failure) {
            endpoint.abort();
            throw failure;
        }
    }

    /** Stores a value, or returns false if the table is full. */
    boolean put(long key, byte[] value) {
        if (value.length > Entry.MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("a value has at most " + Entry.MAX_VALUE_BYTES + " bytes");
        }
        try (Claim request = channel.claim(Tags.PUT, Long.BYTES + value.length, TIMEOUT)) {
            request.putLong(0, key).put(Long.BYTES, MemorySegment.ofArray(value), 0, value.length);
            request.commit();
        }
        try (RetainedMessage answer = channel.receive(TIMEOUT)) {
            return answer.tag() == Tags.STORED;
        }
    }

    /** Looks a key up. The server's threads take no part. */
    Optional<byte[]> get(long key) {
        for (int attempt = 0; attempt < table.length() / Entry.BYTES; attempt++) {
            fetch(Entry.offset(key, attempt, table.length()));
            if (copy.isVacant()) {
                break;
            }
            if (copy.key() == key) {
                return Optional.of(copy.value());
            }
        }
        return Optional.empty();
    }

    /** Returns how many reads met an entry that was being written. */
    int tornReads() {
        return tornReads;
    }

    private void fetch(long offset) {
        long deadline = host.deadlineAfter(TIMEOUT);
        channel.read(table, offset, copy.memory(), TIMEOUT);
        while (!copy.isWhole()) {
            tornReads++;
            host.idle(deadline);
            channel.read(table, offset, copy.memory(), TIMEOUT);
        }
    }

    @Override
    public void close() {
        endpoint.close();
    }
}
