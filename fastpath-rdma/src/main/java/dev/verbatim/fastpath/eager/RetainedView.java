package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.verbs.inspect.CallSite;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A view that any thread may close. Closing only queues it; the endpoint's owner then releases the packet. */
final class RetainedView extends MessageView implements RetainedMessage {
    final AtomicBoolean held = new AtomicBoolean();

    /** Its place in the list of open loans. */
    int index;

    CallSite site = CallSite.UNKNOWN;

    @Nullable
    RetainedView nextReturned;

    private final MessagePool lender;

    RetainedView(MessagePool messages, boolean fresh) {
        super(messages, fresh);
        this.lender = messages;
    }

    @Override
    public void close() {
        if (!held.compareAndSet(true, false)) {
            throw new IllegalStateException("the message is released twice");
        }
        invalidate();
        lender.giveBack(this);
    }
}
