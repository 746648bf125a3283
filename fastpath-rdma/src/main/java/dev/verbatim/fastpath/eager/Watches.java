package dev.verbatim.fastpath.eager;

import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import dev.verbatim.verbs.inspect.Inspector.Watch;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import net.openhft.chronicle.bytes.Bytes;

/**
 * Starts the hazard checks on the user's memory that an endpoint's operations borrow. Without hazard checks it allocates
 * nothing. An operation is named by its {@code toString()}.
 */
public final class Watches {
    final Inspector inspector;
    /** The destinations that a device may be filling, which the inspector therefore does not watch, by address. */
    final TreeMap<Long, Destination> filling = new TreeMap<>();

    private final boolean on;
    private CallSite landingSite = CallSite.UNKNOWN;

    public Watches(Host host) {
        this.inspector = Inspector.of(host);
        this.on = host.checksHazards();
    }

    /** Watches bytes that must not change. A {@code ByteBuffer} must be given as its array or segment. */
    public Watch source(SourceKind kind, Object source, long offset, long length, Object operation) {
        if (!on) {
            return Watch.NONE;
        }
        if (kind == SourceKind.BYTES) {
            return new BytesWatch((Bytes<?>) source, length, operation);
        }
        if (source instanceof GatherList list) {
            List<Watch> each = Stream.of(list.parts)
                    .map(part -> inspector.watchSource(part, operation::toString))
                    .toList();
            return check -> each.forEach(watch -> watch.end(check));
        }
        MemorySegment memory =
                kind == SourceKind.ARRAY ? MemorySegment.ofArray((byte[]) source) : (MemorySegment) source;
        return inspector.watchSource(memory.asSlice(offset, length), operation::toString);
    }

    /** Watches the start of memory that is to be filled. */
    public Destination destination(MemorySegment memory, long length, Object operation) {
        return on && length > 0
                ? new Destination(this, memory.asSlice(0, length), operation.toString())
                : Destination.UNWATCHED;
    }

    /** Notes where the user sets a {@code Landing}, whose own line is no longer on the stack once it has chosen. */
    public void noteLanding() {
        landingSite = inspector.callSite();
    }

    /** Watches the start of the memory that the {@code Landing} has chosen for a message. */
    public Destination landing(MemorySegment memory, long length, String message) {
        return destination(memory, length, message + ", placed by the Landing set" + landingSite);
    }

    /** Chronicle Bytes have no segment, and a move of their read position changes the message too. */
    private final class BytesWatch implements Watch {
        private static final int CHUNK_BYTES = 4096;

        private final Bytes<?> source;
        private final long length;
        private final Object operation;
        private final CallSite site = inspector.callSite();
        private final long checksum;
        private boolean ended;

        BytesWatch(Bytes<?> source, long length, Object operation) {
            this.source = source;
            this.length = length;
            this.operation = operation;
            this.checksum = checksum();
        }

        @Override
        public void end(boolean check) {
            if (check && !ended && checksum() != checksum) {
                boolean released = source.refCount() <= 0;
                inspector.raise(
                        released ? Hazard.MEMORY_RELEASED : Hazard.SOURCE_CHANGED,
                        "the source of " + operation + ", started" + site + ", was "
                                + (released ? "released" : "changed")
                                + " in flight; leave it and its read position alone until the send's event");
            }
            ended = true;
        }

        /** Returns -1 if the bytes are no longer there. */
        private long checksum() {
            CRC32C sum = new CRC32C();
            byte[] chunk = new byte[CHUNK_BYTES];
            try {
                for (long done = 0; done < length; done += CHUNK_BYTES) {
                    int count = (int) Math.min(CHUNK_BYTES, length - done);
                    SourceKind.BYTES.copy(source, done, MemorySegment.ofArray(chunk), 0, count);
                    sum.update(chunk, 0, count);
                }
                return sum.getValue();
            } catch (RuntimeException gone) {
                return -1;
            }
        }
    }
}
