package dev.verbatim.fastpath.eager;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The views of one message under hazard checks. The last to end, on whichever thread, poisons the message. */
final class Readers {
    private final MemorySegment message;
    private final List<MessageView> views = new ArrayList<>(2);

    Readers(MemorySegment message) {
        this.message = message;
    }

    synchronized Readers add(MessageView view) {
        views.add(view);
        return this;
    }

    synchronized void remove(MessageView view) {
        if (views.remove(view) && views.isEmpty() && message.scope().isAlive()) {
            message.fill(Quarantine.POISON);
        }
    }
}
