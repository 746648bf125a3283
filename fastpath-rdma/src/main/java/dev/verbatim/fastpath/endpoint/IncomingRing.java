package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Inbox;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.RingLayout;
import dev.verbatim.fastpath.eager.RingMemory;
import dev.verbatim.fastpath.eager.RingReceiver;
import dev.verbatim.fastpath.eager.RingSlot;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.RemoteRegion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ring that a busy peer is offered.
 *
 * <p>One whose flags are polled can be parked: the peer promises immediate data on its next write, so that an idle ring
 * costs a poll nothing and its endpoint can sleep.
 */
final class IncomingRing {

    private enum Stage {
        COUNTING,
        OFFERED,
        ACCEPTED,
        ENDED
    }

    private enum Watch {
        NONE,
        POLLED,
        PARK_ASKED,
        PARK_PROMISED
    }

    private final RdmaChannel channel;
    private final Link link;
    private final List<ChannelRail> rails;
    private final Inbox inbox;
    private final EndpointConfig config;
    private final PolledRings rings;
    private final RingMemory ringMemory;
    private final boolean checksHazards;
    private Stage stage;
    private Watch watch = Watch.NONE;
    private int packetsToOffer;
    private @Nullable PinnedMemory memory;
    private @Nullable RingReceiver receiver;
    private boolean byFlags;
    private boolean broken;
    private boolean active;
    private int arrivedAtSweep;
    private int parkRound;
    private int writtenBeforePark;

    IncomingRing(
            RdmaChannel channel,
            Link link,
            List<ChannelRail> rails,
            Inbox inbox,
            EndpointConfig config,
            PolledRings rings,
            RingMemory ringMemory,
            boolean checksHazards) {
        this.channel = channel;
        this.link = link;
        this.rails = rails;
        this.inbox = inbox;
        this.config = config;
        this.rings = rings;
        this.ringMemory = ringMemory;
        this.checksHazards = checksHazards;
        this.stage = config.get(Setting.RING_SLOTS) > 0 ? Stage.COUNTING : Stage.ENDED;
        this.packetsToOffer = config.get(Setting.RING_THRESHOLD);
    }

    /** Counts a packet that came by send/receive. */
    void countPacket() {
        packetsToOffer = Math.max(0, packetsToOffer - 1);
    }

    /** Offers the ring if that is due, and parks it once the writes before the peer's promise have come. */
    void advance(boolean open) {
        if (isParking() && receiver().ledger.arrived() - writtenBeforePark >= 0) {
            stopWatching();
        }
        if (open && stage == Stage.COUNTING && packetsToOffer == 0 && rings.hasRoom()) {
            stage = Stage.ENDED;
            offer();
        }
    }

    boolean isParking() {
        return watch == Watch.PARK_PROMISED;
    }

    void onAnswer(boolean accepted) {
        Wire.require(stage == Stage.OFFERED, "an answer to no offer of a ring");
        if (accepted) {
            stage = Stage.ACCEPTED;
        } else {
            Wire.require(receiver().ledger.arrived() == Wire.ORIGIN, "a refusal of a ring that it used");
            link.credits.incomingRing(null);
            end();
        }
    }

    void onParked(int round, int written) {
        if (watch == Watch.PARK_ASKED && round == parkRound) {
            watch = Watch.PARK_PROMISED;
            writtenBeforePark = written;
        }
    }

    /** Takes a write with immediate data, which either names its slot or wakes a parked ring. */
    void onWritten(int slot) {
        Wire.require(isLive(), "a write to a ring that it does not have");
        if (byFlags) {
            wake();
        } else {
            RingReceiver ring = receiver();
            rings.announce(channel, ring.arrive(slot));
            // The slot may be taken only after further completions.
            if (ring.isReportDue()) {
                link.turn.schedule();
            }
        }
    }

    RingReceiver receiver() {
        return requireNonNull(receiver);
    }

    /** Returns the value of {@link Counter#RING_MODE}. */
    int mode() {
        if (stage != Stage.ACCEPTED) {
            return 0;
        }
        return byFlags ? 1 : 2;
    }

    /** Takes the packets that were complete when the rails stopped. */
    void takeRemaining() {
        if (byFlags && isLive() && !broken) {
            take(receiver(), Integer.MAX_VALUE, null);
        }
    }

    /** Revokes the ring, which no write may be on its way to. The memory stays for as long as messages are in it. */
    void end() {
        boolean wasLive = isLive();
        stage = Stage.ENDED;
        if (wasLive) {
            stopWatching();
            rings.leave();
            PinnedMemory revoked = requireNonNull(memory);
            for (int hca = 0; hca < revoked.hcas(); hca++) {
                revoked.deregister(hca);
            }
            inbox.endRing(revoked);
        }
    }

    /** Reads the ring no more, and ends the channel. */
    void fail(ProtocolViolation violation) {
        broken = true;
        stopWatching();
        channel.lifecycle.failed(violation);
    }

    /** Starts to park the ring if it has been idle since the last call. */
    void parkIfIdle() {
        int arrived = receiver().ledger.arrived();
        if (!active && arrived == arrivedAtSweep) {
            askToPark();
        }
        active = false;
        arrivedAtSweep = arrived;
    }

    void askToPark() {
        if (watch == Watch.POLLED) {
            watch = Watch.PARK_ASKED;
            link.control().ringPark(++parkRound);
        }
    }

    private void offer() {
        RingLayout layout = new RingLayout(config.get(Setting.RING_SLOTS), config.get(Setting.RING_SLOT_BYTES));
        byFlags = switch (config.get(Setting.RING_ARRIVAL)) {
            case AUTO -> rails.stream().allMatch(rail -> rail.queuePair.placesDataInOrder());
            case FLAGS -> true;
            case IMMEDIATE -> false;
        };
        PinnedMemory allocated =
                ringMemory.tryAllocate(layout.bytes(), Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE));
        if (allocated == null) {
            return;
        }
        if (!byFlags && !rails.stream().allMatch(rail -> rail.receives.provide(layout.slots()))) {
            ringMemory.free(allocated);
            return;
        }
        memory = allocated;
        receiver = new RingReceiver(layout, allocated.segment(), byFlags || checksHazards);
        inbox.openRing(receiver);
        stage = Stage.OFFERED;
        rings.join();
        link.credits.incomingRing(receiver);
        if (byFlags) {
            wake();
        }
        List<RemoteRegion> regions = rails.stream()
                .map(rail -> allocated.region(rail.hca.index).remote())
                .toList();
        link.control().ringOffer(layout.slots(), layout.slotBytes(), !byFlags, regions);
    }

    /** Takes up to so many slots whose flags are there, and returns how many. */
    int take(RingReceiver ring, int limit, @Nullable EventHandler handler) {
        int taken = 0;
        do {
            RingSlot slot;
            try {
                slot = ring.poll();
            } catch (ProtocolViolation violation) {
                fail(violation);
                return taken + 1;
            }
            if (slot == null) {
                break;
            }
            channel.receiveOnRing(slot, handler);
            // A handler may have ended the channel, and freed the ring.
        } while (++taken < limit && !broken && stage != Stage.ENDED && ring.hasHeadFlag());
        return taken;
    }

    private boolean isLive() {
        return stage == Stage.OFFERED || stage == Stage.ACCEPTED;
    }

    private void wake() {
        if (watch == Watch.NONE) {
            rings.watch(this);
        }
        watch = Watch.POLLED;
        active = true;
    }

    private void stopWatching() {
        if (watch != Watch.NONE) {
            rings.unwatch(this);
            watch = Watch.NONE;
        }
    }
}
