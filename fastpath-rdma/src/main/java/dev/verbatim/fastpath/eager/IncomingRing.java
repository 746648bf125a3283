package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.RemoteRegion;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The ring that a busy peer is offered.
 *
 * <p>One whose flags are polled can be parked: the peer promises immediate data on its next write, so that an idle ring
 * costs a poll nothing and its endpoint can sleep.
 */
public final class IncomingRing {
    private static final int POLL_LIMIT = 16;
    private static final int EMPTY_POLLS_BEFORE_PARKING = 10_000;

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

    private final Link link;
    private final IntConsumer arrivals;
    private Stage stage;
    private Watch watch = Watch.NONE;
    private int packetsToOffer;
    private @Nullable PinnedMemory memory;
    private @Nullable RingReceiver receiver;
    private boolean byFlags;
    private int emptyPolls;
    private int parkRound;
    private int writtenBeforePark;

    /** Creates a ring that is yet to be offered. The slot of each packet will go to {@code arrivals}. */
    public IncomingRing(Link link, IntConsumer arrivals) {
        this.link = link;
        this.arrivals = arrivals;
        EndpointConfig config = link.resources().config();
        this.stage = config.get(Setting.RING_SLOTS) > 0 ? Stage.COUNTING : Stage.ENDED;
        this.packetsToOffer = config.get(Setting.RING_THRESHOLD);
    }

    /** Counts a packet that came by send/receive. */
    public void countPacket() {
        packetsToOffer = Math.max(0, packetsToOffer - 1);
    }

    public void offerIfDue() {
        if (stage == Stage.COUNTING
                && packetsToOffer == 0
                && link.resources().rings().hasRoom()) {
            stage = Stage.ENDED;
            offer();
        }
    }

    public void onAnswer(Control.RingAnswer answer) {
        Wire.require(stage == Stage.OFFERED, "an answer to no offer of a ring");
        if (answer.accepted()) {
            stage = Stage.ACCEPTED;
        } else {
            Wire.require(receiver().ledger().arrived() == Wire.ORIGIN, "a refusal of a ring that it used");
            link.credits().incomingRing(null);
            end();
        }
    }

    public void onParked(Control.RingParked parked) {
        if (watch == Watch.PARK_ASKED && parked.round() == parkRound) {
            watch = Watch.PARK_PROMISED;
            writtenBeforePark = parked.written();
        }
    }

    /** Takes a write with immediate data, which either names its slot or wakes a parked ring. */
    public void onWritten(int slot) {
        Wire.require(isLive(), "a write to a ring that it does not have");
        if (byFlags) {
            wake();
        } else {
            receiver().arrive(slot);
            arrivals.accept(slot);
        }
    }

    public RingReceiver receiver() {
        return requireNonNull(receiver);
    }

    /** Returns the value of {@link Counter#RING_MODE}. */
    public int mode() {
        if (stage != Stage.ACCEPTED) {
            return 0;
        }
        return byFlags ? 1 : 2;
    }

    public void release(int slot) {
        receiver().release(slot);
        freeIfUnused();
    }

    /** Takes the packets that were complete when the rails stopped. */
    public void takeRemaining() {
        if (byFlags && isLive()) {
            take(Integer.MAX_VALUE);
        }
    }

    /** Revokes the ring, which no write may be on its way to. The memory stays for as long as messages are in it. */
    public void end() {
        boolean wasLive = isLive();
        stage = Stage.ENDED;
        if (wasLive) {
            stopWatching();
            link.resources().rings().leave();
            PinnedMemory revoked = requireNonNull(memory);
            for (int hca = 0; hca < revoked.hcas(); hca++) {
                revoked.deregister(hca);
            }
            freeIfUnused();
        }
    }

    int poll() {
        try {
            int taken = take(POLL_LIMIT);
            emptyPolls = taken > 0 ? 0 : emptyPolls + 1;
            if (watch == Watch.PARK_PROMISED && receiver().ledger().arrived() - writtenBeforePark >= 0) {
                stopWatching();
            } else if (emptyPolls == EMPTY_POLLS_BEFORE_PARKING) {
                askToPark();
            }
            return taken;
        } catch (RuntimeException failure) {
            stopWatching();
            link.owner().failed(failure);
            return 1;
        }
    }

    void askToPark() {
        if (watch == Watch.POLLED) {
            watch = Watch.PARK_ASKED;
            link.control(link.reused().ringPark(++parkRound));
        }
    }

    private void offer() {
        Resources resources = link.resources();
        EndpointConfig config = resources.config();
        RingLayout layout = new RingLayout(config.get(Setting.RING_SLOTS), config.get(Setting.RING_SLOT_BYTES));
        byFlags = switch (config.get(Setting.RING_ARRIVAL)) {
            case AUTO -> link.rails().stream().allMatch(rail -> rail.queuePair().placesDataInOrder());
            case FLAGS -> true;
            case IMMEDIATE -> false;
        };
        PinnedMemory allocated = resources
                .ringMemory()
                .tryAllocate(layout.bytes(), Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE));
        if (allocated == null) {
            return;
        }
        if (!byFlags && !link.rails().stream().allMatch(rail -> rail.provideReceives(layout.slots()))) {
            resources.ringMemory().free(allocated);
            return;
        }
        memory = allocated;
        receiver = new RingReceiver(
                layout, allocated.segment(), byFlags || resources.host().checksHazards());
        stage = Stage.OFFERED;
        resources.rings().join();
        link.credits().incomingRing(receiver);
        if (byFlags) {
            wake();
        }
        List<RemoteRegion> regions = link.rails().stream()
                .map(rail -> allocated.region(rail.hca()).remote())
                .toList();
        link.control(new Control.RingOffer(layout.slots(), layout.slotBytes(), !byFlags, regions));
    }

    private int take(int limit) {
        int taken = 0;
        while (taken < limit) {
            int slot = receiver().poll();
            if (slot == RingReceiver.NONE) {
                break;
            }
            arrivals.accept(slot);
            taken++;
        }
        return taken;
    }

    private boolean isLive() {
        return stage == Stage.OFFERED || stage == Stage.ACCEPTED;
    }

    private void wake() {
        if (watch == Watch.NONE) {
            link.resources().rings().watch(this);
        }
        watch = Watch.POLLED;
        emptyPolls = 0;
    }

    private void stopWatching() {
        if (watch != Watch.NONE) {
            link.resources().rings().unwatch(this);
            watch = Watch.NONE;
        }
    }

    private void freeIfUnused() {
        if (stage == Stage.ENDED && memory != null && !receiver().isInUse()) {
            link.resources().ringMemory().free(memory);
            memory = null;
        }
    }
}
