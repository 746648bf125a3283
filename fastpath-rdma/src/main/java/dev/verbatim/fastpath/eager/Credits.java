package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * All windows between two peers, in both directions: one for each rail, and one for each ring. Every outgoing header
 * carries the ring's count and that of the rail which is owed most.
 */
public final class Credits {
    private final CreditAccount[] accounts;
    private final CreditLedger[] ledgers;
    private @Nullable CreditAccount outgoingRing;
    private @Nullable RingReceiver incomingRing;
    private boolean ringHeld;
    private boolean answerOwed;

    Credits(int rails, int ownWindow, int peerWindow) {
        accounts = new CreditAccount[rails];
        ledgers = new CreditLedger[rails];
        Arrays.setAll(accounts, _ -> new CreditAccount(peerWindow));
        Arrays.setAll(ledgers, _ -> new CreditLedger(ownWindow));
    }

    public CreditAccount account(int rail) {
        return accounts[rail];
    }

    public CreditLedger ledger(int rail) {
        return ledgers[rail];
    }

    /** Returns whether the peer's user retains the slot that the outgoing ring needs next. */
    public boolean isRingHeld() {
        return ringHeld;
    }

    /** Returns how many packets that went by send/receive have not been credited. */
    public int outstanding() {
        int packets = 0;
        for (CreditAccount account : accounts) {
            packets += account.outstanding();
        }
        return packets;
    }

    /** Makes a packet due even if nothing is owed, as the answer to a probe. */
    public void oweAnswer() {
        answerOwed = true;
    }

    /** Takes the credits of a packet that has just arrived, whatever its place in the order. */
    public void apply(Header header) {
        Wire.require(header.creditRail() < accounts.length, "credit for a rail that does not exist");
        accounts[header.creditRail()].apply(header.railCredits());
        if (outgoingRing != null) {
            int before = outgoingRing.returned();
            outgoingRing.apply(header.ringCredits());
            if (header.ringCredits() == outgoingRing.returned()) {
                ringHeld = header.ringHeld() || (ringHeld && before == header.ringCredits());
            }
        }
    }

    /** Reads off one of a channel's levels. */
    public long level(Counter counter) {
        CreditAccount outgoing = outgoingRing;
        RingReceiver incoming = incomingRing;
        return switch (counter) {
            case RAILS -> accounts.length;
            case RING_SLOTS -> outgoing == null ? 0 : outgoing.capacity;
            case RING_CREDITS -> outgoing == null ? 0 : outgoing.available();
            case RING_HELD -> incoming == null ? 0 : incoming.ledger.held();
            case RING_OWED -> incoming == null ? 0 : incoming.ledger.owed();
            case WINDOW ->
                Arrays.stream(accounts).mapToLong(account -> account.capacity).sum();
            case WINDOW_CREDITS ->
                Arrays.stream(accounts).mapToLong(CreditAccount::available).sum();
            case WINDOW_HELD ->
                Arrays.stream(ledgers).mapToLong(CreditLedger::held).sum();
            case WINDOW_OWED ->
                Arrays.stream(ledgers).mapToLong(CreditLedger::owed).sum();
            default -> 0;
        };
    }

    void outgoingRing(CreditAccount account) {
        outgoingRing = account;
    }

    public void incomingRing(@Nullable RingReceiver receiver) {
        incomingRing = receiver;
    }

    public boolean isPacketDue() {
        for (CreditLedger ledger : ledgers) {
            if (ledger.isDue()) {
                return true;
            }
        }
        return answerOwed || (incomingRing != null && incomingRing.isReportDue());
    }

    /** Writes the header of a packet that is about to be posted. */
    void stamp(MemorySegment packet, long offset, PacketType type, int sequence) {
        int rail = 0;
        for (int other = 1; other < ledgers.length; other++) {
            if (ledgers[other].owed() > ledgers[rail].owed()) {
                rail = other;
            }
        }
        RingReceiver ring = incomingRing;
        boolean held = ring != null && ring.reportHold();
        int ringCredits = ring == null ? Wire.ORIGIN : ring.ledger.report();
        Header.write(packet, offset, type, sequence, held, ringCredits, rail, ledgers[rail].report());
        answerOwed = false;
    }
}
