package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable description of a queue pair to create. By default each queue takes 64 requests of one buffer, nothing
 * is inline, and peers may do whatever a region's rights allow. A negative size is an {@code IllegalArgumentException}.
 */
public final class QueuePairSpec {
    private final Transport transport;
    private final CompletionQueue sendCompletions;

    // Assigned only on a fresh copy, before it is returned.
    private CompletionQueue receiveCompletions;
    private @Nullable SharedReceiveQueue sharedReceiveQueue;
    private int sendDepth = 64;
    private int receiveDepth = 64;
    private int sendScatterEntries = 1;
    private int receiveScatterEntries = 1;
    private int inlineBytes;
    private Set<Access> remoteAccess = Access.setOf(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
    private PathSettings path = PathSettings.defaults();
    private boolean singleOwner;

    private QueuePairSpec(Transport transport, CompletionQueue completions) {
        this.transport = requireNonNull(transport, "transport");
        this.sendCompletions = requireNonNull(completions, "completions");
        this.receiveCompletions = completions;
    }

    /** Describes an RC queue pair that reports to the given queue. */
    public static QueuePairSpec reliable(CompletionQueue completions) {
        return of(Transport.RC, completions);
    }

    /** Describes a queue pair of any transport that reports to the given queue. */
    public static QueuePairSpec of(Transport transport, CompletionQueue completions) {
        return new QueuePairSpec(transport, completions);
    }

    /** Reports receives to a queue of their own. */
    public QueuePairSpec receiveCompletions(CompletionQueue completions) {
        return changed(copy -> copy.receiveCompletions = requireNonNull(completions, "completions"));
    }

    /** Returns the queue that receives report to. */
    public CompletionQueue receiveCompletions() {
        return receiveCompletions;
    }

    /** Takes receives from a shared queue instead of one of its own. Not for UC. */
    public QueuePairSpec sharedReceiveQueue(SharedReceiveQueue queue) {
        return changed(copy -> copy.sharedReceiveQueue = requireNonNull(queue, "queue"));
    }

    /** Returns the shared receive queue, if there is one. */
    public Optional<SharedReceiveQueue> sharedReceiveQueue() {
        return Optional.ofNullable(sharedReceiveQueue);
    }

    /** Sets how many requests the send queue holds. */
    public QueuePairSpec sendDepth(int requests) {
        return changed(copy -> copy.sendDepth = Ranges.atLeast("sendDepth", requests, 0));
    }

    /** Sets how many requests the receive queue holds. */
    public QueuePairSpec receiveDepth(int requests) {
        return changed(copy -> copy.receiveDepth = Ranges.atLeast("receiveDepth", requests, 0));
    }

    /** Sets how many buffers a request of the send queue may have. */
    public QueuePairSpec sendScatterEntries(int entries) {
        return changed(copy -> copy.sendScatterEntries = Ranges.atLeast("sendScatterEntries", entries, 0));
    }

    /** Sets how many buffers a receive may have. */
    public QueuePairSpec receiveScatterEntries(int entries) {
        return changed(copy -> copy.receiveScatterEntries = Ranges.atLeast("receiveScatterEntries", entries, 0));
    }

    /** Sets how many bytes an inline request may have. Devices do not publish their limit; they refuse to create. */
    public QueuePairSpec inlineBytes(int bytes) {
        return changed(copy -> copy.inlineBytes = Ranges.atLeast("inlineBytes", bytes, 0));
    }

    /** Limits what peers may do through this queue pair, whatever the regions allow. */
    public QueuePairSpec remoteAccess(Set<Access> rights) {
        return changed(copy -> copy.remoteAccess = Access.setOf(rights));
    }

    /** Returns what peers may do. */
    public Set<Access> remoteAccess() {
        return remoteAccess;
    }

    /** Sets the path settings that connecting uses. */
    public QueuePairSpec path(PathSettings settings) {
        return changed(copy -> copy.path = requireNonNull(settings, "settings"));
    }

    /** Returns the path settings. */
    public PathSettings path() {
        return path;
    }

    /**
     * Confines the queue pair to the thread that creates it, which saves a lock on each post. Any other thread gets a
     * {@code WrongThreadException}, until the owner has ended and it may close the queue pair.
     */
    public QueuePairSpec singleOwner() {
        return changed(copy -> copy.singleOwner = true);
    }

    /** Returns whether the queue pair is confined to one thread. */
    public boolean isSingleOwner() {
        return singleOwner;
    }

    /** Returns the transport. */
    public Transport transport() {
        return transport;
    }

    /** Returns the queue that the send queue reports to. */
    public CompletionQueue sendCompletions() {
        return sendCompletions;
    }

    /** Returns the sizes asked for. */
    public QueuePairCapacity capacity() {
        return sharedReceiveQueue == null
                ? new QueuePairCapacity(sendDepth, receiveDepth, sendScatterEntries, receiveScatterEntries, inlineBytes)
                : new QueuePairCapacity(sendDepth, 0, sendScatterEntries, 0, inlineBytes);
    }

    private QueuePairSpec changed(Consumer<QueuePairSpec> change) {
        QueuePairSpec copy = new QueuePairSpec(transport, sendCompletions);
        copy.receiveCompletions = receiveCompletions;
        copy.sharedReceiveQueue = sharedReceiveQueue;
        copy.sendDepth = sendDepth;
        copy.receiveDepth = receiveDepth;
        copy.sendScatterEntries = sendScatterEntries;
        copy.receiveScatterEntries = receiveScatterEntries;
        copy.inlineBytes = inlineBytes;
        copy.remoteAccess = remoteAccess;
        copy.path = path;
        copy.singleOwner = singleOwner;
        change.accept(copy);
        return copy;
    }
}
