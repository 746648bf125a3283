package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
public interface DomainDriver extends Driver {
    /**
     * Registers native memory, and keeps the segment reachable until the region is closed.
     *
     * @throws VerbsException {@code PIN_LIMIT} or {@code BAD_MEMORY}, among others
     */
    RegionDriver register(MemorySegment memory, Set<Access> rights);

    /** Registers as {@link #register} does, with relaxed ordering if the device has it. */
    default RegionDriver registerRelaxed(MemorySegment memory, Set<Access> rights) {
        return register(memory, rights);
    }

    /** Creates a queue pair that signals only the requests that ask for it. */
    QueuePairDriver createQueuePair(
            Transport transport,
            QueuePairCapacity capacity,
            CompletionQueueDriver sendCompletions,
            CompletionQueueDriver receiveCompletions,
            @Nullable SharedQueueDriver sharedQueue);

    /** Creates a shared receive queue. */
    SharedQueueDriver createSharedQueue(int depth, int scatterEntries);

    /** Creates a window of type 2. */
    WindowDriver createWindow();

    /** Creates an address handle. */
    Driver createAddressHandle(AddressVector path);
}
