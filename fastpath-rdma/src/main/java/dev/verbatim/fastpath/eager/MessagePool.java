package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.transport.Mailbox;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.inspect.CallGuard;
import dev.verbatim.verbs.inspect.Inspector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The views that one endpoint lends to its user, and the way back for those that other threads release. */
public final class MessagePool {
    private static final long NOBODY = -1;

    /** Whether every view is a new object. */
    private final boolean fresh;

    private final Inspector inspector;
    private final CallGuard guard;
    private final Mailbox mailbox;
    private final MessageView handlerView = new MessageView(this, false);
    private final MessageView briefView = new MessageView(this, false);
    private final Deque<Packet> sparePackets = new ArrayDeque<>();
    private final Deque<Rts> spareRequests = new ArrayDeque<>();
    private final Deque<RetainedView> spareViews = new ArrayDeque<>();
    private final List<RetainedView> open = new ArrayList<>();
    private final AtomicReference<@Nullable RetainedView> returned = new AtomicReference<>();

    /** Need not be volatile: a thread finds itself here only between its own two writes. */
    private long deliveringThreadId = NOBODY;

    public MessagePool(Host host, CallGuard guard, Mailbox mailbox) {
        this.fresh = host.checksHazards();
        this.inspector = Inspector.of(host);
        this.guard = guard;
        this.mailbox = mailbox;
    }

    /** Says whether the calling thread is running handlers. It reclaims right after them, so it needs no alert. */
    public void setDelivering(boolean delivering) {
        deliveringThreadId = delivering ? Thread.currentThread().threadId() : NOBODY;
    }

    /** Returns whether the calling thread is running handlers. */
    public boolean isDelivering() {
        return Thread.currentThread().threadId() == deliveringThreadId;
    }

    /** Returns a view for one call of a handler. */
    public MessageView forHandler() {
        return fresh ? new MessageView(this, true) : handlerView;
    }

    /** Takes an inbox's next message as a retained one. */
    public RetainedMessage retainNext(Inbox inbox) {
        inbox.next(briefView);
        try {
            return briefView.retain();
        } finally {
            briefView.release();
        }
    }

    /** Releases the packets of the views that have been closed, and returns how many views that was. */
    public int reclaim() {
        int count = 0;
        RetainedView view = returned.get() == null ? null : returned.getAndSet(null);
        while (view != null) {
            RetainedView next = view.nextReturned;
            view.nextReturned = null;
            RetainedView last = open.removeLast();
            if (view.index < open.size()) {
                open.set(view.index, last);
                last.index = view.index;
            }
            view.release();
            if (!fresh) {
                spareViews.push(view);
            }
            view = next;
            count++;
        }
        return count;
    }

    /** Takes back the messages that the user still has. Closing them later is harmless. */
    public void recallAll() {
        open.forEach(RetainedView::release);
        open.clear();
    }

    Packet newPacket() {
        return sparePackets.isEmpty() ? new Packet() : sparePackets.pop();
    }

    Rts newRts() {
        return spareRequests.isEmpty() ? new Rts() : spareRequests.pop();
    }

    void recycle(Packet packet) {
        if (packet.request != null) {
            spareRequests.push(packet.request);
            packet.request = null;
        }
        packet.inbox = null;
        packet.memory = null;
        sparePackets.push(packet);
    }

    List<String> describeRetained(Inbox inbox) {
        Map<String, Integer> bySite = new LinkedHashMap<>();
        open.stream()
                .filter(view -> view.held.get() && view.isFrom(inbox))
                .forEach(view -> bySite.merge(view.site.toString(), 1, Integer::sum));
        return bySite.entrySet().stream()
                .map(site -> "messages retained" + site.getKey() + " and not closed, which hold the peer back: "
                        + site.getValue())
                .toList();
    }

    RetainedView newRetained() {
        guard.check();
        RetainedView view = spareViews.isEmpty() ? new RetainedView(this, fresh) : spareViews.pop();
        view.index = open.size();
        open.add(view);
        view.held.set(true);
        if (inspector.isTracing()) {
            view.site = inspector.callSite();
            inspector.trace("retained a message" + view.site);
        }
        return view;
    }

    void giveBack(RetainedView view) {
        do {
            view.nextReturned = returned.get();
        } while (!returned.compareAndSet(view.nextReturned, view));
        if (!isDelivering()) {
            mailbox.alert();
        }
    }
}
