package dev.verbatim.model.verbs;

import static dev.verbatim.model.chain.Expectations.expect;
import static java.util.Objects.requireNonNull;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.SetUp;
import dev.verbatim.model.chain.Side;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Makes right calls on two simulated hosts while queue pairs, ports, devices and set-ups fail, by its own actions or by the
 * simulation's faults. It throws an {@link AssertionError} if a {@link Lane} breaks its rules, an event is missing or has
 * no cause, or memory outside the requests changes. What no harm has touched must go on working.
 */
public final class DamageChain implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long LONGEST_OUTAGE_NANOS = 1L << 31;

    /** For the packets of a connection to die out, before its queue pairs are used for another. */
    private static final Duration QUARANTINE = Duration.ofSeconds(1);

    private final Simulation sim;
    private final Map<Side, DamageHost> damageHosts = new EnumMap<>(Side.class);
    private final Map<End, Lane> lanes = new LinkedHashMap<>();
    private final Set<DamageOutcome> reached = EnumSet.noneOf(DamageOutcome.class);
    private long nextId = 2;
    private long outages;
    private long outageEndNanos;

    /** The events that no action of the chain's has caused. */
    private long queuePairsStruck;

    private long devicesStruck;

    /** Adds the hosts {@code A} and {@code B}, and connects them. */
    public DamageChain(Simulation sim, DeviceProfile profile) {
        this.sim = sim;
        for (Side side : Side.values()) {
            damageHosts.put(side, new DamageHost(sim, side.name(), profile));
        }
        for (int link = 0; link < End.LINKS; link++) {
            reconnect(link, false);
        }
    }

    /** Takes one step. */
    public void apply(DamageAction action) {
        switch (action) {
            case DamageAction.Post(End end, List<DamageAction.Transfer> transfers) -> post(end, transfers);
            case DamageAction.Wait(Side side, long nanos) -> await(damageHost(side), nanos);
            case DamageAction.Settle _ -> settle();
            case DamageAction.Reconnect(int link, boolean throughReset) -> reconnect(link, throughReset);
            case DamageAction.Harm harm -> harm(harm);
        }
        takeEvents();
    }

    /** Waits for the work in flight and for the outages to end, has every link work once more, and checks all memory. */
    public void finish() {
        settle();
        sim.advance(Duration.ofNanos(LONGEST_OUTAGE_NANOS));
        for (End end : List.copyOf(lanes.keySet())) {
            if (lane(end).isDown()) {
                reconnect(end.link(), true);
            }
            post(end, List.of(new DamageAction.Transfer(Opcode.SEND, 1, false, true)));
        }
        settle();
        lanes.values().forEach(Lane::close);
        sim.advance(Duration.ofNanos(LONGEST_OUTAGE_NANOS));
        takeEvents();
        expect("a device that was struck has said so", strikes(Fault.DEVICE_ERROR) == 0 || isEitherDead(), true);
        for (DamageHost damageHost : damageHosts.values()) {
            expect("the port has come back, by its events", damageHost.isPortActive(), true);
            damageHost.checkMemory();
            if (damageHost.dead) {
                damageHost.checkRefusesSetUp();
            }
        }
    }

    /** Returns what the chain has brought about so far. */
    public Set<DamageOutcome> reached() {
        return Collections.unmodifiableSet(reached);
    }

    private void post(End end, List<DamageAction.Transfer> transfers) {
        Lane lane = lanes.get(end);
        if (lane == null
                || lane.closed
                || !damageHosts.values().stream().allMatch(each -> each.hasRoomFor(transfers))) {
            return;
        }
        for (int index = 0; index < transfers.size(); index++) {
            lane.post(nextId, transfers.get(index), index == transfers.size() - 1, lane(end.peer()));
            nextId += 2;
        }
    }

    private void await(DamageHost damageHost, long nanos) {
        long deadline = damageHost.host.nanoTime() + nanos;
        // The first wait opens a selector.
        AsyncEvent event = SetUp.despiteFaults(
                        sim, damageHost.host, () -> Optional.ofNullable(damageHost.device.awaitEvent(deadline)))
                .orElse(null);
        if (event == null) {
            expect(
                    "a wait that found nothing has lasted until its deadline",
                    damageHost.host.nanoTime() >= deadline,
                    true);
        } else {
            take(damageHost, event);
        }
        poll();
    }

    private void settle() {
        boolean busy = lanes.values().stream().anyMatch(Lane::hasSendsInFlight);
        long deadline = damageHost(Side.A).host.deadlineAfter(PATIENCE);
        boolean hopeful = true;
        for (poll(); lanes.values().stream().anyMatch(Lane::isWaiting); poll()) {
            expect("every request completes", hopeful, true);
            hopeful = sim.step() && sim.nanoTime() < deadline;
        }
        lanes.values().stream().filter(lane -> !lane.closed).forEach(Lane::checkSettled);
        if (busy && lanes.values().stream().map(Lane::isDown).distinct().count() == 2) {
            reached.add(DamageOutcome.SUCCESS_BESIDE_A_FAILED_LINK);
        }
    }

    private void poll() {
        lanes.forEach((end, lane) -> {
            if (lane.closed) {
                return;
            }
            List<Report> reports = new ArrayList<>();
            lane.completions.poll(Lane.COMPLETION_DEPTH, completion -> {
                expect("a completion's queue pair", completion.queuePairNumber(), lane.queuePair.number());
                reports.add(Report.of(completion));
            });
            if (!reports.isEmpty()) {
                takeEvents();
                reports.forEach(report -> lane.complete(report, lane(end.peer()), outageEndNanos));
            }
        });
        takeEvents();
    }

    private void takeEvents() {
        long struck = strikes(Fault.PARTITION) + strikes(Fault.PORT_FLAP);
        if (struck > outages) {
            outages = struck;
            noteOutage(LONGEST_OUTAGE_NANOS);
        }
        for (DamageHost damageHost : damageHosts.values()) {
            for (AsyncEvent event = damageHost.device.pollEvent();
                    event != null;
                    event = damageHost.device.pollEvent()) {
                take(damageHost, event);
            }
        }
    }

    private void take(DamageHost damageHost, AsyncEvent event) {
        switch (event.kind()) {
            case QP_FATAL -> {
                expect(
                        "a queue pair breaks without cause",
                        ++queuePairsStruck > strikes(Fault.QUEUE_PAIR_ERROR),
                        false);
                lanes.values().stream()
                        .filter(lane -> lane.queuePair.equals(event.subject()))
                        .forEach(lane -> lane.broken = true);
                reached.add(DamageOutcome.QUEUE_PAIR_BROKEN);
            }
            case DEVICE_FATAL -> {
                expect(
                        "a device fails twice, or without cause",
                        damageHost.dead || ++devicesStruck > strikes(Fault.DEVICE_ERROR),
                        false);
                expect("what has failed", event.subject(), damageHost.device);
                damageHost.dead = true;
                reached.add(DamageOutcome.DEVICE_FAILED);
            }
            default -> {
                AsyncEvent.Kind next =
                        damageHost.isPortActive() ? AsyncEvent.Kind.PORT_ERR : AsyncEvent.Kind.PORT_ACTIVE;
                expect(
                        "an event",
                        event,
                        new AsyncEvent(
                                next,
                                damageHost.device,
                                damageHost.device.devicePort().port()));
                damageHost.portEvents++;
                if (damageHost.isPortActive()) {
                    reached.add(DamageOutcome.PORT_CAME_BACK);
                }
            }
        }
    }

    private void harm(DamageAction.Harm harm) {
        DamageHost damageHost = damageHost(harm.end().side());
        String name = damageHost.host.name();
        DevicePort port = damageHost.device.devicePort();
        Lane lane = lanes.get(harm.end());
        Duration length = Duration.ofNanos(harm.nanos());
        switch (harm.kind()) {
            case PARTITION -> {
                sim.partition(Side.A.name(), Side.B.name());
                sim.after(length, () -> sim.heal(Side.A.name(), Side.B.name()));
                noteOutage(harm.nanos());
            }
            case PORT_DOWN -> {
                int eventsOnceDown = damageHost.portEvents | 1;
                sim.setPortActive(name, port, false);
                sim.after(length, () -> sim.setPortActive(name, port, true));
                noteOutage(harm.nanos());
                takeEvents();
                expect("a port that went down has said so", damageHost.portEvents >= eventsOnceDown, true);
            }
            case FAIL_DEVICE -> {
                devicesStruck--;
                sim.failDevice(name, port.device());
                takeEvents();
                expect("a device that has failed has said so", damageHost.dead, true);
            }
            default -> {
                if (lane != null && !lane.isDown()) {
                    harm(lane, harm.kind());
                }
            }
        }
    }

    private void harm(Lane lane, DamageAction.Kind kind) {
        if (kind == DamageAction.Kind.CLOSE_QUEUE_PAIR) {
            lane.close();
        } else if (kind == DamageAction.Kind.BREAK_QUEUE_PAIR) {
            queuePairsStruck--;
            sim.failQueuePair(lane.queuePair);
        } else {
            setUp(lane.damageHost, () -> lane.queuePair.modify(Transition.to(QueuePairState.ERR)));
            lane.broken = true;
        }
    }

    private void reconnect(int link, boolean throughReset) {
        End a = new End(Side.A, link);
        List<End> ends = List.of(a, a.peer());
        boolean reuses = throughReset
                && damageHost(Side.A).reusesQueuePairs()
                && ends.stream().allMatch(end -> lanes.containsKey(end) && !lane(end).closed);
        if (reuses) {
            settle();
            sim.advance(QUARANTINE);
            settle();
        }
        for (End end : ends) {
            if (!reuses && lanes.containsKey(end)) {
                lane(end).close();
            }
        }
        boolean ready = reuses || ends.stream().allMatch(this::create);
        if (!ready || !setUp(damageHost(Side.A), () -> connect(ends))) {
            ends.stream().map(lanes::get).filter(Objects::nonNull).forEach(Lane::close);
        } else if (reuses) {
            reached.add(DamageOutcome.RECOVERED_THROUGH_RESET);
        }
    }

    private boolean create(End end) {
        DamageHost damageHost = damageHost(end.side());
        boolean dead = damageHost.dead;
        boolean created = setUp(damageHost, () -> lanes.put(end, open(damageHost)));
        expect("a dead device creates a queue pair", dead && created, false);
        return created;
    }

    private Lane open(DamageHost damageHost) {
        CompletionQueue completions = damageHost.device.createCompletionQueue(Lane.COMPLETION_DEPTH);
        try {
            QueuePairSpec spec = QueuePairSpec.reliable(completions)
                    .sendDepth(Lane.DEPTH)
                    .receiveDepth(Lane.DEPTH)
                    .path(PathSettings.defaults().maxMtu(DeviceQueuePair.PATH_MTU));
            return new Lane(damageHost, damageHost.domain.createQueuePair(spec), completions, nextId, reached);
        } catch (VerbsException failure) {
            completions.close();
            throw failure;
        }
    }

    private void connect(List<End> ends) {
        for (End end : ends) {
            Lane old = lane(end);
            if (!old.damageHost.reusesQueuePairs() && (old.closed || old.queuePair.state() != QueuePairState.RESET)) {
                // An attempt that failed halfway has used it up.
                old.close();
                lanes.put(end, open(old.damageHost));
                continue;
            }
            old.queuePair.modify(Transition.to(QueuePairState.RESET));
            takeEvents();
            lanes.put(end, new Lane(old.damageHost, old.queuePair, old.completions, nextId, reached));
        }
        ends.forEach(
                end -> lane(end).queuePair.connect(lane(end.peer()).queuePair.address()));
    }

    /** Returns false if a device is dead, and the call has failed for that reason. */
    private boolean setUp(DamageHost damageHost, Runnable call) {
        try {
            return SetUp.despiteFaults(sim, damageHost.host, () -> {
                call.run();
                return true;
            });
        } catch (VerbsException failure) {
            takeEvents();
            if (failure.reason() != Reason.DEVICE_FAILED || !isEitherDead()) {
                throw failure;
            }
            return false;
        }
    }

    private boolean isEitherDead() {
        return damageHosts.values().stream().anyMatch(damageHost -> damageHost.dead);
    }

    private void noteOutage(long nanos) {
        outageEndNanos = Math.max(outageEndNanos, sim.nanoTime() + nanos);
    }

    private long strikes(Fault fault) {
        return sim.injections().stream()
                .filter(struck -> struck.fault() == fault)
                .count();
    }

    private DamageHost damageHost(Side side) {
        return requireNonNull(damageHosts.get(side));
    }

    private Lane lane(End end) {
        return requireNonNull(lanes.get(end));
    }

    /** Closes all that the chain has opened. */
    @Override
    public void close() {
        lanes.values().forEach(Lane::close);
        damageHosts.values().forEach(DamageHost::close);
    }
}
