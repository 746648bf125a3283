package dev.verbatim.fastpath;

import dev.verbatim.fastpath.endpoint.RdmaGroup;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * What the endpoints of a multi-threaded program share: devices, exposed memory, cached registrations and one budget of
 * pinned bytes. Any thread may use it.
 *
 * {@snippet :
 * try (EndpointGroup group = EndpointGroup.open(host, config);
 *         Listener listener = host.listen(address)) {
 *     List<Endpoint> workers = List.of(group.newEndpoint(), group.newEndpoint()); // each polled by its own thread
 *     for (int next = 0; running; next++) {
 *         ConnectionRequest request = listener.await(host.deadlineAfter(Duration.ofSeconds(1)));
 *         if (request != null) {
 *             workers.get(next % 2).adopt(request);
 *         }
 *     }
 * }
 * }
 */
public interface EndpointGroup extends AutoCloseable {
    /**
     * Opens the devices that the settings name.
     *
     * @throws VerbsException if one cannot be opened; nothing is left open
     */
    static EndpointGroup open(Host host, EndpointConfig config) {
        return new RdmaGroup(host, config);
    }

    /** Returns the host. */
    Host host();

    /** Returns the settings of its endpoints. */
    EndpointConfig config();

    /**
     * Returns its devices, to query; the group closes them. If none is named, its only endpoint may change the device, to follow
     * the first address that it connects to or listens at.
     */
    List<Device> devices();

    /**
     * Opens an endpoint.
     *
     * @throws VerbsException if its queues cannot be created or its buffers pinned
     */
    Endpoint newEndpoint();

    /**
     * Opens memory to the peers of all the group's channels, until the result or the group is closed. Revoke it before
     * freeing the memory.
     *
     * @param rights any of {@code REMOTE_READ}, {@code REMOTE_WRITE} and {@code REMOTE_ATOMIC}
     * @throws IllegalArgumentException if no such right is given; if the memory is empty, on the heap, or read-only and
     *     to be written; or if atomics are asked of memory that is not aligned to 8 bytes
     * @throws VerbsException {@code PIN_LIMIT}, if the budget or the system has no room
     */
    ExposedMemory expose(MemorySegment memory, Access... rights);

    /**
     * Keeps memory registered, so that large transfers from and to it neither register nor copy. Memory of an arena is
     * cached without this. Use it for a direct {@code ByteBuffer} or a segment made from an address, whose end cannot be
     * observed, and close the result before freeing them.
     *
     * @throws VerbsException if the memory cannot be registered
     */
    Pin pin(MemorySegment memory);

    /**
     * Revokes exposed memory, drops registrations and closes the devices. Closing twice is harmless.
     *
     * @throws IllegalStateException if an endpoint is still open
     */
    @Override
    void close();
}
