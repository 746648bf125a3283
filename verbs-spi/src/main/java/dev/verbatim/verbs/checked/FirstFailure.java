package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.WorkFailedException;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.DeviceEvent;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Remembers why a queue pair failed, so that each of the flushes that follow can name the cause. */
final class FirstFailure {
    private static final String UNKNOWN = "no cause has been seen here yet; look at the queue pair's other completion"
            + " queue, the device's events and the peer";

    private final AtomicReference<@Nullable String> cause = new AtomicReference<>();

    void note(String description) {
        cause.compareAndSet(null, description);
    }

    void note(CompletionEntry failed) {
        if (failed.status != CompletionStatus.WR_FLUSH_ERR) {
            note(summary(failed));
        }
    }

    void note(DeviceEvent event) {
        switch (event.kind()) {
            case QP_FATAL, QP_REQ_ERR, QP_ACCESS_ERR ->
                note("the device reported " + event.kind() + (event.detail().isEmpty() ? "" : ": " + event.detail()));
            default -> {}
        }
    }

    void clear() {
        cause.set(null);
    }

    WorkFailedException explain(CompletionEntry failed) {
        String message = "queue pair " + failed.queuePairNumber + ": ";
        if (failed.status == CompletionStatus.WR_FLUSH_ERR) {
            String first = Objects.requireNonNullElse(cause.get(), Objects.requireNonNullElse(failed.detail, UNKNOWN));
            message += "request " + failed.id + " ended with WR_FLUSH_ERR, and may or may not have taken effect."
                    + " First failure: " + first;
        } else {
            message += summary(failed);
        }
        return new WorkFailedException(failed.id, failed.status, failed.queuePairNumber, message);
    }

    private static String summary(CompletionEntry failed) {
        return "request " + failed.id + " ended with " + failed.status
                + (failed.vendorError == 0 ? "" : " (vendor error 0x" + Integer.toHexString(failed.vendorError) + ")")
                + ": " + Objects.requireNonNullElse(failed.detail, failed.status.meaning());
    }
}
