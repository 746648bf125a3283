package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.WorkFailedException;
import dev.verbatim.verbs.provider.CompletionEntry;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Shows one completion to one handler call. */
final class CompletionView implements Completion {
    private static final VarHandle OPEN;

    static {
        try {
            OPEN = MethodHandles.lookup().findVarHandle(CompletionView.class, "open", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final CheckedDevice device;
    final CompletionEntry entry = new CompletionEntry();

    // Closed outside the queue's guard, so release and acquire hand the view to the next polling thread.
    private boolean open;

    CompletionView(CheckedDevice device) {
        this.device = device;
    }

    void open() {
        open = true;
        if (entry.status != CompletionStatus.SUCCESS) {
            device.firstFailureOf(entry.queuePairNumber).note(entry);
        }
    }

    void close() {
        OPEN.setRelease(this, false);
    }

    boolean isFree() {
        return !(boolean) OPEN.getAcquire(this);
    }

    private CompletionEntry current() {
        if (!open) {
            throw new IllegalStateException("a completion is valid only inside its handler; copy the fields you need");
        }
        return entry;
    }

    private CompletionEntry successful(String field) {
        if (!succeeded()) {
            throw new IllegalStateException("a failed completion does not define " + field, failure());
        }
        return entry;
    }

    private CompletionEntry definedIf(boolean defined, String field) {
        if (!defined) {
            throw new IllegalStateException("this completion of a " + entry.opcode + " does not define " + field);
        }
        return entry;
    }

    CompletionEntry datagram(String field) {
        return definedIf(successful(field).opcode == Opcode.RECEIVE, field);
    }

    @Override
    public long id() {
        return current().id;
    }

    @Override
    public CompletionStatus status() {
        return current().status;
    }

    @Override
    public boolean succeeded() {
        return status() == CompletionStatus.SUCCESS;
    }

    @Override
    public int queuePairNumber() {
        return current().queuePairNumber;
    }

    @Override
    public int vendorError() {
        return current().vendorError;
    }

    @Override
    public Opcode opcode() {
        return successful("an opcode").opcode;
    }

    @Override
    public long byteCount() {
        Opcode opcode = successful("a byte count").opcode;
        return definedIf(opcode.isReceive() || opcode.fetches(), "a byte count").byteCount;
    }

    @Override
    public boolean hasImmediate() {
        return successful("immediate data").hasImmediate && entry.opcode.isReceive();
    }

    @Override
    public int immediate() {
        return definedIf(hasImmediate(), "immediate data").immediateOrKey;
    }

    @Override
    public boolean hasInvalidatedKey() {
        return successful("an invalidated key").hasInvalidatedKey && entry.opcode.isReceive();
    }

    @Override
    public int invalidatedKey() {
        return definedIf(hasInvalidatedKey(), "an invalidated key").immediateOrKey;
    }

    @Override
    public int sourceQueuePairNumber() {
        return datagram("a source queue pair").sourceQueuePairNumber;
    }

    @Override
    public boolean hasRouteHeader() {
        return datagram("a route header").hasRouteHeader;
    }

    @Override
    public @Nullable WorkFailedException failure() {
        return succeeded() ? null : device.firstFailureOf(entry.queuePairNumber).explain(entry);
    }

    @Override
    public void throwIfFailed() {
        WorkFailedException failure = failure();
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public String toString() {
        if (!open) {
            return "completion (no longer valid)";
        }
        return "completion of request " + entry.id + " on queue pair " + entry.queuePairNumber + ": " + entry.status
                + (succeeded() ? " " + entry.opcode : "");
    }
}
