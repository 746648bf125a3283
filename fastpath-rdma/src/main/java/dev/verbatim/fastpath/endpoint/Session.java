package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.eager.Credits;
import dev.verbatim.fastpath.eager.Inbox;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Outbox;
import dev.verbatim.fastpath.rendezvous.AccessQueue;
import dev.verbatim.fastpath.rendezvous.IncomingTransfers;
import dev.verbatim.fastpath.rendezvous.Outcomes;
import dev.verbatim.fastpath.rendezvous.OutgoingTransfers;
import dev.verbatim.fastpath.transport.ChannelScheduler;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The parts of a channel that exist once the peer's settings are known, and the routing of packets among them. */
final class Session {
    private static final int LINES_OF_A_KIND = 4;

    final Link link;
    final Inbox inbox;
    final Outbox outbox;
    final Claims claims;
    final Outcomes outcomes;
    final OutgoingTransfers largeSends;
    final IncomingTransfers largeReceives;
    final AccessQueue accesses;
    final CloseHandshake closeHandshake;
    final IncomingRing incomingRing;

    private final Credits credits;
    private final Handshake handshake;
    private final Header header = new Header();
    private final Control control = new Control();
    private int silentTicks;
    private boolean landedAll = true;
    private int droppedMessages;
    private int unfinishedAccesses;

    Session(
            Link link,
            Handshake handshake,
            Inbox inbox,
            Outbox outbox,
            IncomingRing incomingRing,
            Claims claims,
            Outcomes outcomes,
            OutgoingTransfers largeSends,
            IncomingTransfers largeReceives,
            AccessQueue accesses) {
        this.link = link;
        this.credits = link.credits;
        this.handshake = handshake;
        this.inbox = inbox;
        this.outbox = outbox;
        this.incomingRing = incomingRing;
        this.claims = claims;
        this.outcomes = outcomes;
        this.largeSends = largeSends;
        this.largeReceives = largeReceives;
        this.accesses = accesses;
        this.closeHandshake = new CloseHandshake(link, inbox, outbox);
        handshake.offerRails(link);
    }

    /** Reads the header of any packet, and takes its credits. The result is good until the next call. */
    Header readHeader(MemorySegment packet, int length) {
        header.read(packet, length);
        credits.apply(header);
        silentTicks = 0;
        return header;
    }

    /** Has the parts that may have been waiting for a packet look again. */
    void heard(PacketType type) {
        largeReceives.heard(type);
        link.turn.schedule();
    }

    /** Returns whether nothing waits: for credit, for room in a send queue, for the peer or for the user. */
    boolean isSteady() {
        return isFlushed()
                && !usesUserMemory()
                && !inbox.hasWaitingRequests()
                && outcomes.isEmpty()
                && !claims.isOpen()
                && !credits.isPacketDue()
                && !incomingRing.isParking()
                && !closeHandshake.peerHasClosed();
    }

    void onReceived(ChannelRail rail, int slot, int length) {
        MemorySegment packet = rail.receives.segment(slot);
        heard(readHeader(packet, length).type());
        switch (header.type()) {
            case MESSAGES -> {
                inbox.addReceived(header.sequence(), rail.index, rail.receives, slot, length);
                incomingRing.countPacket();
            }
            case REQUEST -> inbox.addRequest(header.sequence(), rail.index, packet, length);
            case FRAGMENT -> largeReceives.onFragment(header.sequence(), packet, length);
            case CONTROL -> onControl(packet, length, rail.index);
            case CREDIT -> Wire.require(length == Header.BYTES, "a credit packet with a body");
        }
    }

    /** Posts all that has become possible. Control packets go first, and credits last, as they may ride on the rest. */
    void advance(RdmaChannel channel, boolean open) {
        for (int index = 0; index < link.rails.size(); index++) {
            link.rails.get(index).postDeferred();
        }
        link.postControls();
        incomingRing.advance(open);
        if (closeHandshake.isLeaving()) {
            inbox.discardDeliverable();
        }
        if (!closeHandshake.hasLeft()) {
            largeReceives.advance(channel, channel.landing());
            if (closeHandshake.isLeaving()) {
                largeReceives.askForNext();
            }
        }
        largeSends.advance();
        link.postControls();
        largeSends.drainOutbox();
        accesses.advance();
        if (closeHandshake.isLeaving() && inbox.hasMessage()) {
            link.turn.schedule();
        } else if (!closeHandshake.hasLeft()) {
            link.postCredits();
        }
    }

    boolean isFlushed() {
        return outbox.backlog.isEmpty() && largeSends.isIdle() && !link.hasWaitingControls();
    }

    /** Returns whether a request, of either side, may name memory of the user's. */
    boolean usesUserMemory() {
        return !largeSends.isIdle() || !largeReceives.isIdle() || !accesses.isIdle();
    }

    /** Carries an orderly end on, and returns whether the connection may go. */
    boolean advanceClose() {
        return closeHandshake.advance(isFlushed() && accesses.isIdle() && !claims.isOpen(), largeReceives.isIdle());
    }

    /** Sends a keepalive after a whole tick of silence, and returns false once the peer has had a timeout to answer. */
    boolean tick() {
        silentTicks++;
        if (silentTicks == 2) {
            link.control().keepalive();
        } else if (silentTicks == 3) {
            largeReceives.probeUnanswered();
        }
        return silentTicks < 2 + ChannelScheduler.TICKS_PER_TIMEOUT;
    }

    /** Does what must come between stopping the rails and destroying them. */
    void closeWindows() {
        Closer.runAll(List.of(largeSends::closeWindows, largeReceives::closeWindows));
    }

    /** Ends every operation and frees all but the messages that can still be delivered. The rails must be gone. */
    void end() {
        droppedMessages = outbox.backlog.drop();
        Closer.runAll(List.of(
                () -> droppedMessages += largeSends.endAll(),
                () -> unfinishedAccesses = accesses.endAll(),
                () -> landedAll = largeReceives.endAll() && !inbox.hasWaitingRequests(),
                inbox::truncate,
                outcomes::giveBackAll,
                incomingRing::end,
                claims::end,
                () -> link.counters.add(Counter.DROPPED_MESSAGES, droppedMessages)));
    }

    /** Returns, after {@link #end}, whether something of the user's is known not to have left. */
    boolean lostWork() {
        return droppedMessages > 0 || unfinishedAccesses > 0;
    }

    /** Returns, after {@link #end}, whether a message left that may not have arrived. */
    boolean hasMessageInDoubt() {
        return link.rails.stream().anyMatch(rail -> rail.log.hasMessageInDoubt());
    }

    boolean endedInOrder() {
        return !lostWork() && closeHandshake.wasOrderly(landedAll);
    }

    /** Says what was lost, as the end of a sentence. */
    String describeLoss() {
        return (hasMessageInDoubt() ? "; the last messages that left may not have arrived" : "")
                + (droppedMessages > 0 ? "; " + droppedMessages + " messages had not left" : "")
                + (unfinishedAccesses > 0 ? "; " + unfinishedAccesses + " accesses were unfinished" : "");
    }

    /** Says, in indented lines, what is unfinished in either direction. */
    String describeOutstanding() {
        List<String> lines = new ArrayList<>();
        addCount(lines, "messages in the backlog", outbox.backlog.messages());
        addFirstFew(lines, largeSends.describeRunning());
        addFirstFew(lines, accesses.describeRunning());
        addFirstFew(lines, largeReceives.describeRunning());
        addCount(lines, "sends and accesses whose events wait for a poll", outcomes.size());
        addCount(lines, "messages that have arrived and were not taken", inbox.untakenMessages());
        addFirstFew(lines, inbox.describeRetained());
        lines.add("credits to send with: " + level(Counter.WINDOW_CREDITS) + " of " + level(Counter.WINDOW)
                + ", and " + level(Counter.RING_CREDITS) + " of " + level(Counter.RING_SLOTS) + " ring slots"
                + (credits.isRingHeld() ? "; the peer retains a message in the ring" : ""));
        return claims.describeOpen() + "\n  " + String.join("\n  ", lines) + closeHandshake.describeOutstanding();
    }

    long level(Counter counter) {
        return switch (counter) {
            case RING_MODE -> incomingRing.mode();
            case BACKLOG -> outbox.backlog.size();
            default -> credits.level(counter);
        };
    }

    private static void addCount(List<String> lines, String what, int count) {
        if (count > 0) {
            lines.add(what + ": " + count);
        }
    }

    private static void addFirstFew(List<String> lines, List<String> all) {
        lines.addAll(all.subList(0, Math.min(all.size(), LINES_OF_A_KIND)));
        addCount(lines, "more of these", all.size() - LINES_OF_A_KIND);
    }

    private void onControl(MemorySegment packet, int length, int rail) {
        control.read(packet, length);
        switch (control.type()) {
            case RAIL_ADDRESSES -> handshake.onAddresses(link, control.addresses());
            case RAILS_READY -> handshake.onReady();
            case RING_OFFER -> outbox.onRingOffer(control);
            case RING_ANSWER -> incomingRing.onAnswer(control.accepted());
            case RING_PARK -> outbox.onRingPark(control.round());
            case RING_PARKED -> incomingRing.onParked(control.round(), control.written());
            case CTS -> largeSends.onCts(control.transfer(), control.regions());
            case FIN -> largeReceives.onFin(control.transfer(), rail);
            case DONE -> largeSends.onDone(control.transfer());
            case GRANT -> largeSends.onGrant(control.transfer(), control.grantedEnd());
            case KEEPALIVE -> credits.oweAnswer();
            case CLOSE -> closeHandshake.onClose(control.end(), control.leaving(), control.taken());
            case CLOSE_CONFIRMED -> closeHandshake.onConfirmed();
        }
    }
}
