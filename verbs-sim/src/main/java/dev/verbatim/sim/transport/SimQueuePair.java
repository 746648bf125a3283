package dev.verbatim.sim.transport;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fabric.Route;
import dev.verbatim.sim.memory.BoundWindows;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.sim.queue.Receiver;
import dev.verbatim.sim.queue.SendQueue;
import dev.verbatim.sim.queue.SendWork;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.DeviceEvent;
import dev.verbatim.verbs.provider.QueuePairDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A queue pair's state machine. Its requester and responder do the work, and are made anew after each reset. */
public final class SimQueuePair implements QueuePairDriver {
    private static final long FLUSH_NANOS = 100;
    private static final int FLUSH_SPREAD_NANOS = 512;

    /** Creating takes no time here. On a device it takes long enough for packets to an earlier holder of the number to pass. */
    private static final long CREATION_NANOS = 50_000;

    final DeviceContext device;
    final Scheduler scheduler;
    final Fabric fabric;
    final Transport transport;
    final int number;
    final SendQueue sendQueue;
    final BoundWindows windows = new BoundWindows();
    final Receiver receiver;
    final Attributes attributes;
    final Placer fetched;
    final RetryBudget retryBudget = new RetryBudget(this);
    final PacketFaults packetFaults = new PacketFaults(this);

    long lastWriteStart;
    long lastWriteEnd;
    private final QueuePairCapacity capacity;
    private final long createdNanos;
    private final Runnable onClose;
    private final Event sendFlush = Event.of(this::flushSends);
    private final Event receiveFlush = Event.of(this::flushReceives);

    private QueuePairState state = QueuePairState.RESET;
    private @Nullable Route route;
    private @Nullable Requester requester;
    private @Nullable Responder responder;
    private String cause = "";
    private String stranger = "";
    private boolean reachedRts;
    private boolean mute;
    private boolean heardFromPeer;

    private boolean owesDrainedEvent;
    private boolean owesLastReceiveEvent;

    public SimQueuePair(
            DeviceContext device,
            Transport transport,
            int number,
            QueuePairCapacity capacity,
            SendQueue sendQueue,
            Receiver receiver,
            Runnable onClose) {
        this.device = device;
        this.attributes = new Attributes(device.profile());
        this.scheduler = device.scheduler();
        this.fabric = device.fabric();
        this.transport = transport;
        this.number = number;
        this.capacity = capacity;
        this.sendQueue = sendQueue;
        this.receiver = receiver;
        this.onClose = onClose;
        this.fetched = new Placer(this);
        this.createdNanos = scheduler.timeline.now();
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public QueuePairCapacity capacity() {
        return capacity;
    }

    @Override
    public QueuePairState state() {
        return scheduler.call(() -> {
            device.ensureAnswers().run();
            return state;
        });
    }

    /** Returns whether it has been given a peer, so that no new queue pair can be meant for it. */
    public boolean hasPeer() {
        return transport != Transport.UD && responder != null;
    }

    private boolean has(Quirk quirk) {
        return device.profile().has(quirk);
    }

    @Override
    public boolean placesDataInOrder() {
        return device.profile().placement() == Placement.IN_ORDER;
    }

    @Override
    public void modify(Transition step) {
        scheduler.run(() -> {
            checkPossible(step);
            attributes.apply(step);
            step.path().ifPresent(path -> route = new Route(device.ports().get(path.port() - 1), path));
            switch (step.target()) {
                case RESET -> {
                    if (has(Quirk.NO_REUSE_AFTER_RESET)) {
                        fail("the program reset it, after which this device cannot use it again; create another");
                    } else {
                        reset(false);
                    }
                }
                case ERR -> fail("the program moved it to ERR", !has(Quirk.NO_LAST_RECEIVE_EVENT));
                case RTR ->
                    startReceiving(step.get(QueuePairAttribute.RECEIVE_PSN).orElse(0));
                case RTS -> startSending(step.get(QueuePairAttribute.SEND_PSN).orElse(0));
                case SQD ->
                    startDraining(step.get(QueuePairAttribute.NOTIFY_DRAINED).orElse(0) == 1);
                case INIT, SQE -> state = step.target();
            }
            if (scheduler.recorder.isOn() && state != QueuePairState.ERR) {
                scheduler.recorder.note(hostName(), Note.Kind.STATE, "QP " + number + " goes to " + state);
            }
        });
    }

    private void checkPossible(Transition step) {
        QueuePairState target = step.target();
        device.ensureAnswers().run();
        if (target == QueuePairState.SQD && has(Quirk.NO_DRAINING)) {
            throw new VerbsException(VerbsException.Reason.NOT_SUPPORTED, "the device has no step to SQD");
        }
        if (target != QueuePairState.ERR && target != QueuePairState.RESET) {
            device.ensureAlive().run();
            device.host().resources().setUp("the step to " + target);
        }
        if (state == QueuePairState.ERR && target != QueuePairState.ERR && target != QueuePairState.RESET) {
            throw new VerbsException(VerbsException.Reason.INVALID, this + " has just failed: " + cause);
        }
        if (step.get(QueuePairAttribute.PARTITION_INDEX).orElse(0) != 0) {
            throw new VerbsException(VerbsException.Reason.INVALID, "a simulated port has one partition, at index 0");
        }
        if (step.mtu().filter(mtu -> mtu.bytes() > port().mtu.bytes()).isPresent()) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID,
                    "the path's MTU is above the " + port().mtu.bytes() + " of " + port());
        }
    }

    private void startReceiving(int firstPsn) {
        state = QueuePairState.RTR;
        heardFromPeer = false;
        responder = switch (transport) {
            case RC -> new ReliableResponder(this, firstPsn);
            case UC -> new UnreliableResponder(this, firstPsn);
            case UD -> new DatagramResponder(this);
        };
    }

    private void startSending(int firstPsn) {
        if (state == QueuePairState.SQE) {
            flushSends();
            scheduler.timeline.cancel(sendFlush);
        }
        state = QueuePairState.RTS;
        reachedRts = true;
        owesDrainedEvent = false;
        if (requester == null) {
            retryBudget.restart();
            requester = transport == Transport.RC
                    ? new ReliableRequester(this, firstPsn)
                    : new UnreliableRequester(this, firstPsn);
        }
        requester.ringDoorbell();
    }

    private void startDraining(boolean notify) {
        state = QueuePairState.SQD;
        owesDrainedEvent |= notify;
        if (requireNonNull(requester).isQuiet()) {
            drained();
        }
    }

    void drained() {
        if (owesDrainedEvent) {
            owesDrainedEvent = false;
            raise(AsyncEvent.Kind.SQ_DRAINED, "");
        }
    }

    boolean mayStartRequests() {
        return state == QueuePairState.RTS;
    }

    private void reset(boolean closing) {
        SendWatch.discarding(this, closing);
        state = QueuePairState.RESET;
        reachedRts = false;
        stranger = "";
        stopEngines();
        scheduler.timeline.cancel(sendFlush);
        scheduler.timeline.cancel(receiveFlush);
        owesDrainedEvent = false;
        owesLastReceiveEvent = false;
        sendQueue.clear();
        receiver.clear();
    }

    private void stopEngines() {
        protection().writes.land();
        if (requester != null) {
            requester.stop();
            requester = null;
        }
        if (responder != null) {
            responder.stop();
            responder = null;
            SimQueuePair peer = reliablePeer();
            if (peer != null && peer.attributes.peerNumber == number) {
                peer.sendQueue.revokeReadTargets();
            }
        }
    }

    /** Goes to ERR. The flushes come a little later, and in no order between the two queues. */
    public void fail(String why) {
        fail(why, true);
    }

    public void failWithDevice(String why) {
        mute = has(Quirk.DIES_WITHOUT_FLUSHING);
        fail(why);
    }

    private void fail(String why, boolean announced) {
        if (state == QueuePairState.RESET || state == QueuePairState.ERR) {
            return;
        }
        state = QueuePairState.ERR;
        cause = why;
        owesLastReceiveEvent = announced && receiver.isShared();
        if (scheduler.recorder.isOn()) {
            scheduler.recorder.note(hostName(), Note.Kind.STATE, "QP " + number + " goes to ERR: " + why);
        }
        sendQueue.endLoans();
        receiver.endLoans();
        stopEngines();
        flushSoon(sendFlush);
        flushSoon(receiveFlush);
    }

    /** Fails for no fault of the program's, which only an event can tell it. */
    public void breakDown(String why) {
        if (state != QueuePairState.RESET && state != QueuePairState.ERR) {
            raise(AsyncEvent.Kind.QP_FATAL, why);
            fail(why);
        }
    }

    /** Ends the oldest request with an error, which on UC and UD fails only the send queue. */
    void failOldestRequest(CompletionStatus status, String explanation) {
        String why =
                "request " + sendQueue.get(sendQueue.head()).request.id + " ended with " + status + ": " + explanation;
        sendQueue.failOldest(status, explanation);
        if (transport == Transport.RC) {
            fail(why);
        } else {
            state = QueuePairState.SQE;
            cause = why;
            sendQueue.endLoans();
            flushSoon(sendFlush);
        }
    }

    private void flushSoon(Event flush) {
        if (!mute) {
            scheduler.timeline.scheduleBy(flush, scheduler.soon(FLUSH_NANOS, FLUSH_SPREAD_NANOS));
        }
    }

    private void flushSends() {
        sendQueue.flush(cause);
    }

    private void flushReceives() {
        receiver.flush(cause);
        if (owesLastReceiveEvent) {
            owesLastReceiveEvent = false;
            raise(AsyncEvent.Kind.QP_LAST_WQE_REACHED, "");
        }
    }

    void raise(AsyncEvent.Kind kind, String detail) {
        device.events().offer(new DeviceEvent(kind, this, 0, detail));
    }

    @Override
    public int postSends(SendRequest[] requests, int first, int count) {
        scheduler.enter();
        try {
            int taken = 0;
            while (taken < count
                    && takesSends()
                    && !isTooLongToBind(requests[first + taken], taken)
                    && sendQueue.offer(requests[first + taken])) {
                taken++;
            }
            if (announce(taken) && taken < count && sendQueue.vacancy() == null) {
                SendWatch.refused(this, requests[first + taken].opcode, requests[first + taken].id);
            }
            return taken;
        } finally {
            scheduler.exit();
        }
    }

    @Override
    public boolean postPlain(
            Opcode opcode,
            long id,
            SendFlags flags,
            RegionDriver region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey) {
        scheduler.enter();
        try {
            SendWork work = takesSends() ? sendQueue.vacancy() : null;
            if (work != null) {
                work.setPlain(opcode, id, flags, (SimRegion) region, offset, length, remoteAddress, remoteKey);
                sendQueue.commit(flags);
            }
            if (announce(work == null ? 0 : 1) && work == null) {
                SendWatch.refused(this, opcode, id);
            }
            return work != null;
        } finally {
            scheduler.exit();
        }
    }

    private boolean takesSends() {
        return reachedRts || !has(Quirk.NO_SENDS_WITHOUT_RTS);
    }

    /** Throws if the request is the first of its post; otherwise the post ends before it. */
    private boolean isTooLongToBind(SendRequest request, int taken) {
        boolean tooLong = request.opcode == Opcode.BIND_WINDOW
                && request.boundLength > device.profile().maxWindowBytes();
        if (tooLong && taken == 0) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_SUPPORTED,
                    "the device binds a window to at most " + device.profile().maxWindowBytes()
                            + " bytes; register the range instead");
        }
        return tooLong;
    }

    /** Tells the requester of the requests just taken. Returns false if it has failed, so that they are flushed. */
    private boolean announce(int taken) {
        Requester live = state == QueuePairState.SQE ? null : requester;
        if (scheduler.hazardReporter.isOn() || scheduler.recorder.isOn()) {
            SendWatch.posted(this, taken, live != null);
        }
        if (live == null) {
            flushSoon(sendFlush);
        } else {
            live.ringDoorbell();
        }
        return live != null;
    }

    @Override
    public int postReceives(WorkRequest[] requests, int first, int count) {
        scheduler.enter();
        try {
            if (state == QueuePairState.ERR) {
                flushSoon(receiveFlush);
            }
            return receiver.post(requests, first, count, state != QueuePairState.ERR);
        } finally {
            scheduler.exit();
        }
    }

    /** Takes a packet that is addressed to this queue pair's number. */
    public void onPacket(Packet packet, int portNumber) {
        if (packet.transport != transport || portNumber != attributes.portNumber) {
            return;
        }
        boolean tooEarly = packet.sentNanos <= createdNanos && scheduler.timeline.now() < createdNanos + CREATION_NANOS;
        if (tooEarly || (hasPeer() && !isFromPeer(packet.route()))) {
            return;
        }
        if (!packet.kind.isRequest()) {
            if (requester instanceof ReliableRequester reliable) {
                reliable.onResponse(packet);
            }
        } else if (responder != null) {
            if (state == QueuePairState.RTR
                    && transport != Transport.UD
                    && !heardFromPeer
                    && !has(Quirk.NO_ESTABLISHED_EVENT)) {
                heardFromPeer = true;
                raise(AsyncEvent.Kind.COMM_EST, "");
            }

            responder.onRequest(packet);
        }
    }

    private boolean isFromPeer(Route way) {
        if (route().isAnsweredBy(way)) {
            return true;
        }
        stranger = "; it drops packets " + way.addresses() + ", as its own path leads " + route().addresses();
        return false;
    }

    /** Says why the queue pair at the far end did not answer, as no real device could. */
    String whyUnanswered() {
        SimQueuePair peer = reliablePeer();
        return peer == null || peer.stranger.isEmpty()
                ? "; check that it is alive, is in RTR or RTS, and was given this one's address"
                : peer.stranger;
    }

    /** Has reports say what it has yet to finish. */
    public void describeIn(ResourceTracker.Entry entry) {
        entry.remarkWith(() -> SendWatch.describeRequests(this));
        entry.remarkOnStallWith(() -> SendWatch.describeRest(this));
    }

    /** Brings the results of its READs into memory, for a request that may use their buffers. */
    void landFetched() {
        if (fetched.placedAtNanos() >= scheduler.timeline.now()) {
            protection().writes.land();
        }
    }

    String whyNoProgress() {
        return requester instanceof ReliableRequester reliable ? reliable.whyNoProgress() : "";
    }

    Protection protection() {
        return device.protection();
    }

    String hostName() {
        return device.host().name();
    }

    Port port() {
        return device.ports().get(attributes.portNumber - 1);
    }

    @Nullable
    ReliableRequester reliableRequester() {
        return requester instanceof ReliableRequester reliable ? reliable : null;
    }

    /** Returns the queue pair at the other end of an RC connection, if there is one. */
    @Nullable
    SimQueuePair reliablePeer() {
        return transport == Transport.RC
                        && fabric.queuePairAt(route(), attributes.peerNumber) instanceof SimQueuePair peer
                        && peer.transport == Transport.RC
                ? peer
                : null;
    }

    Route route() {
        return requireNonNull(route);
    }

    Packet newPacket(Packet.Kind kind, long psn) {
        Packet packet = fabric.newPacket(kind, psn);
        if (packet.transport != transport) {
            packet.transport = transport;
        }
        packet.sourceNumber = number;
        packet.destinationNumber = attributes.peerNumber;
        packet.senderMtuBytes = attributes.mtuBytes;

        return packet;
    }

    void send(Packet packet) {
        send(packet, route());
    }

    /** A process outside the JVM may be found dead in the middle of an event, when its memory no longer answers. */
    void send(Packet packet, Route way) {
        if (device.host().resources().isKilled()) {
            fabric.discard(packet);
        } else {
            fabric.send(packet, way, packetFaults);
        }
    }

    @Override
    public void close() {
        scheduler.run(() -> {
            reset(true);
            windows.unbindAll();
            onClose.run();
        });
    }

    @Override
    public String toString() {
        return "queue pair " + number + " of " + port();
    }
}
