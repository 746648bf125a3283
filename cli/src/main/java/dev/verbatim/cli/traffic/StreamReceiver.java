package dev.verbatim.cli.traffic;

import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;

/** Checks a stream's messages where they land. */
record StreamReceiver(Pair pair, Plan plan, Payloads payloads) implements EventHandler {
    void run() {
        pair.pollUntil(() -> payloads.verified() >= plan.count(), this);
    }

    @Override
    public void onMessage(Message message) {
        payloads.verify(message, 0, (int) payloads.verified());
    }
}
