package dev.verbatim.model.verbs;

import static dev.verbatim.model.verbs.DeviationPolicy.ACCEPTED;
import static dev.verbatim.model.verbs.DeviationPolicy.outcomeOf;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.INIT;
import static dev.verbatim.verbs.QueuePairState.RESET;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static java.util.Objects.requireNonNull;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.chain.Side;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies actions to two devices and to the model, and throws an {@link AssertionError} as soon as a status, a state or
 * a byte of memory is not one that the model allows. For one thread, which drives both devices.
 *
 * <p>A chain starts with every region registered with all rights, and with RC queue pairs in RTS. It does without the
 * optional features that either device lacks.
 * Chains misuse memory on purpose, so turn a simulation's hazard checks off.
 */
public final class VerbsChain implements AutoCloseable {
    private static final Set<Access> ALL_REMOTE =
            Access.setOf(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
    // For packets that no completion vouches for. In two naps, in case the machine stalls through one.
    private static final Duration NAP = Duration.ofMillis(1);
    private static final Duration LONGEST_LAG = Duration.ofMillis(100);

    private static final List<QueuePairState> WAY_UP = List.of(RESET, INIT, RTR, RTS);

    private record Machine(ModelSide model, DeviceSide real) {}

    private record Pair(ModelQueuePair model, DeviceQueuePair real) {}

    private final Host host;
    private final boolean lossy;
    private final boolean hasUnreliableConnections;
    private final DeviationPolicy deviations;
    private final Map<Side, Machine> machines = new EnumMap<>(Side.class);
    private final Map<End, Pair> pairs = new LinkedHashMap<>();
    private @Nullable Round round;
    private long nextId = 1;

    /**
     * Sets up on two devices that can reach each other, or twice on one.
     *
     * @param knownDeviations the names of the {@linkplain Departure departures} to allow
     * @param lossy whether the network drops packets; if so, every link is RC
     */
    public VerbsChain(Device a, Device b, Set<String> knownDeviations, boolean lossy) {
        this.host = a.host();
        this.lossy = lossy;
        this.hasUnreliableConnections = a.supports(Transport.UC) && b.supports(Transport.UC);
        this.deviations = new DeviationPolicy(knownDeviations);
        for (Side side : Side.values()) {
            byte[] contents = new byte[ModelMemory.BYTES];
            new SplittableRandom(side == Side.A ? 1 : 2).nextBytes(contents);
            machines.put(side, new Machine(new ModelSide(contents), new DeviceSide(side == Side.A ? a : b, contents)));
            for (int slot = 0; slot < Buffer.SLOTS; slot++) {
                register(new VerbsAction.Register(side, slot, Access.setOf(Access.values()), false));
            }
        }
        for (int link = 0; link < End.LINKS; link++) {
            create(new VerbsAction.Create(link, Transport.RC, link > 0, ALL_REMOTE));
            connect(link);
        }
    }

    /** Takes one step. */
    public void apply(VerbsAction action) {
        if (round != null && !continues(round, action)) {
            settle(action instanceof VerbsAction.Poll(int limit) ? limit : DeviceQueuePair.MOST_IN_FLIGHT);
        }
        switch (action) {
            case VerbsAction.Create create -> create(create);
            case VerbsAction.Destroy(End end) -> destroy(pair(end));
            case VerbsAction.Move(End end, QueuePairState state) -> move(end, state);
            case VerbsAction.Connect(int link) -> connect(link);
            case VerbsAction.Register register -> {
                if (deregister(register.side(), register.slot())) {
                    register(register);
                }
            }
            case VerbsAction.Deregister(Side side, int slot) -> deregister(side, slot);
            case VerbsAction.Forge(Side side, Forgery forgery) -> machine(side).real().forgery = forgery;
            case VerbsAction.Bind bind -> bind(bind);
            case VerbsAction.Invalidate(Side side) -> invalidate(machine(side), false);
            case VerbsAction.InvalidateForged(Side side) -> invalidate(machine(side), true);
            case VerbsAction.PostReceives post -> postReceives(post);
            case VerbsAction.PostSends post -> postSends(post);
            case VerbsAction.Poll _ -> {}
        }
    }

    /** Waits for the work in flight, and compares everything once more. */
    public void finish() {
        apply(new VerbsAction.Poll(DeviceQueuePair.MOST_IN_FLIGHT));
        nap();
        pairs.values().forEach(VerbsChain::compare);
        compareMemory();
    }

    /** Returns what the chain has brought about so far. */
    public Set<VerbsOutcome> reached() {
        return Collections.unmodifiableSet(deviations.reached);
    }

    /** Returns the known deviations that the model has had to allow for. */
    public Set<Departure> departures() {
        return Collections.unmodifiableSet(deviations.departed);
    }

    // Datagrams go one at a time, since what an overlong one does to its receiver is up to the device.
    private static boolean continues(Round round, VerbsAction action) {
        return action instanceof VerbsAction.PostSends post
                && post.end().equals(round.from.end)
                && round.from.transport != Transport.UD
                && round.inFlight.size() + post.requests().size() <= DeviceQueuePair.MOST_IN_FLIGHT;
    }

    private void create(VerbsAction.Create wish) {
        boolean possible = !lossy && (wish.transport() != Transport.UC || hasUnreliableConnections);
        Transport transport = possible ? wish.transport() : Transport.RC;
        boolean shared = wish.sharedReceives() && supports(Capability.SHARED_RECEIVE_QUEUES);
        VerbsAction.Create spec = transport == Transport.RC
                ? new VerbsAction.Create(wish.link(), transport, shared, wish.remoteAccess())
                : new VerbsAction.Create(wish.link(), transport, false, ALL_REMOTE);
        for (Side side : Side.values()) {
            End end = new End(side, spec.link());
            if (pairs.containsKey(end)) {
                destroy(pair(end));
            }
            DeviceQueuePair real = new DeviceQueuePair(machine(side).real(), spec);
            pairs.put(end, new Pair(new ModelQueuePair(end, machine(side).model(), spec, real, deviations), real));
        }
    }

    private boolean supports(Capability capability) {
        return machines.values().stream()
                .allMatch(machine -> machine.real().device.supports(capability));
    }

    private void destroy(Pair pair) {
        releaseWindow(pair.model().end);
        pair.model().destroyed = true;
        pair.real().close();
    }

    // Devices differ on what becomes of a window when its queue pair is reset or destroyed.
    private void releaseWindow(End end) {
        Machine machine = machine(end.side());
        if (machine.model().isBoundThrough(end)) {
            machine.real().replaceWindow();
            machine.model().window = null;
        }
    }

    private void connect(int link) {
        End a = new End(Side.A, link);
        ModelQueuePair one = pair(a).model();
        ModelQueuePair other = pair(a.peer()).model();
        if (one.destroyed || other.destroyed) {
            create(new VerbsAction.Create(link, one.transport, one.shared, one.remoteAccess));
        } else if (one.hears(other) && other.hears(one)) {
            Stream.of(one, other).filter(model -> model.state != RTS).forEach(model -> move(model.end, RTS));
            return;
        }
        for (QueuePairState state : WAY_UP) {
            for (End end : List.of(a, a.peer())) {
                if (pair(end).model().state != state) {
                    step(end, state, lossy);
                }
            }
        }
    }

    private void move(End end, QueuePairState target) {
        if (!pair(end).model().destroyed) {
            step(end, target, lossy);
            compare(pair(end));
        }
    }

    private void step(End end, QueuePairState target, boolean impatient) {
        ModelQueuePair model = pair(end).model();
        Pair peer = pair(end.peer());
        if (target == RESET) {
            releaseWindow(end);
        }
        String outcome = outcomeOf(
                () -> pair(end).real().move(model, target, peer.real(), peer.model().firstSequence, impatient));
        Object legal = model.canMoveTo(target)
                ? ACCEPTED
                : deviations.refusal(VerbsOutcome.STEP_REFUSED, IllegalStateException.class);
        Expectations.expect(end + "'s step from " + model.state + " to " + target, outcome, legal);
        if (outcome.equals(ACCEPTED)) {
            model.moveTo(target, peer.model());
        }
    }

    private void register(VerbsAction.Register action) {
        Machine machine = machine(action.side());
        String outcome = outcomeOf(() -> machine.real().register(action.slot(), action.rights(), action.foreign()));
        if (ModelSide.canRegister(action.rights())) {
            Expectations.expect(action, outcome, ACCEPTED);
            machine.model().regions[action.slot()] = new ModelSide.Region(action.rights(), action.foreign());
        } else {
            Expectations.expect(
                    action,
                    outcome,
                    deviations.refusal(VerbsOutcome.REGISTRATION_REFUSED, IllegalArgumentException.class));
        }
    }

    private boolean deregister(Side side, int slot) {
        ModelSide model = machine(side).model();
        boolean bound = model.isBoundTo(slot);
        String outcome = outcomeOf(machine(side).real().region(slot)::close);
        if (bound && outcome.equals(ACCEPTED) && deviations.excuses(Departure.BOUND_REGION_CLOSES)) {
            // What such a window still opens is not defined.
            releaseWindow(requireNonNull(model.window).end());
            bound = false;
        }
        Expectations.expect(
                "deregistering " + side + "'s r" + slot, outcome, bound ? VerbsException.Reason.BUSY.name() : ACCEPTED);
        if (bound) {
            deviations.reach(VerbsOutcome.DEREGISTRATION_REFUSED);
        } else {
            model.regions[slot].live = false;
        }
        return !bound;
    }

    private void bind(VerbsAction.Bind action) {
        Pair pair = pair(action.end());
        Machine machine = machine(action.end().side());
        ModelSide side = machine.model();
        if (!supports(Capability.MEMORY_WINDOWS)
                || !isWorking(pair.model())
                || side.window != null
                || !side.opens(action.range(), null)) {
            return;
        }
        long id = nextId++;
        List<Report> reports = runAlone(pair, id, machine.real().bind(id, action.range(), action.rights()));
        List<Report> success = List.of(Report.success(id, Opcode.BIND_WINDOW, 0));
        if (side.canBind(action.range(), action.rights())
                || (reports.equals(success) && deviations.excuses(Departure.BIND_RIGHTS_UNCHECKED))) {
            Expectations.expect(action, reports, success);
            machine.real().noteWindowKey();
            side.window = new ModelSide.Window(action.end(), action.range(), action.rights());
            side.windowSlot = action.range().slot();
        } else {
            if (!reports.equals(List.of(Report.failure(id, CompletionStatus.WR_FLUSH_ERR)))
                    || !deviations.excuses(Departure.BIND_ERROR_IS_A_FLUSH)) {
                Expectations.expect(action, reports, List.of(Report.failure(id, CompletionStatus.MW_BIND_ERR)));
            }
            deviations.reach(VerbsOutcome.BIND_FAILED);
            pair.model().failSending();
            machine.real().replaceWindow();
        }
        compare(pair);
    }

    private void invalidate(Machine machine, boolean forged) {
        ModelSide.Window window = machine.model().window;
        if (window == null || !isWorking(pair(window.end()).model())) {
            return;
        }
        Pair pair = pair(window.end());
        long id = nextId++;
        int key = machine.real()
                .remote(new Buffer(window.range().slot(), 1, 1, forged), true)
                .key();
        Report legal =
                forged ? Report.failure(id, CompletionStatus.MW_BIND_ERR) : Report.success(id, Opcode.INVALIDATE, 0);
        Expectations.expect(
                "invalidating", runAlone(pair, id, machine.real().sends.clear().invalidate(id, key)), List.of(legal));
        if (forged) {
            pair.model().failSending();
            deregister(window.end().side(), window.range().slot());
        } else {
            machine.model().window = null;
            deviations.reach(VerbsOutcome.LOCAL_INVALIDATION);
        }
    }

    private static boolean isWorking(ModelQueuePair model) {
        return !model.destroyed && model.transport == Transport.RC && model.state == RTS;
    }

    private static List<Report> runAlone(Pair pair, long id, SendBatch request) {
        Expectations.expect("requests taken", pair.real().queuePair.post(request.flags(SendFlags.SIGNALED)), 1);
        return pair.real().awaitSend(id, 1);
    }

    private void postReceives(VerbsAction.PostReceives action) {
        Pair pair = pair(action.end());
        ModelQueuePair model = pair.model();
        List<ModelSide.Receive> receives = new ArrayList<>();
        for (List<Buffer> buffers : action.receives()) {
            receives.add(new ModelSide.Receive(
                    nextId++,
                    buffers,
                    buffers.stream()
                            .map(buffer -> model.side.regions[buffer.slot()])
                            .toList()));
        }
        if (!model.shared && (model.destroyed || model.state == RESET)) {
            Expectations.expect(
                    action,
                    outcomeOf(() -> pair.real().postReceives(receives)),
                    deviations.refusal(VerbsOutcome.POST_REFUSED, IllegalStateException.class));
            return;
        }
        int taken = Math.min(receives.size(), pair.real().receiveDepth() - model.receives.size());
        Expectations.expect("receives taken by " + model.end, pair.real().postReceives(receives), taken);
        model.receives.addAll(receives.subList(0, taken));
        if (taken < receives.size()) {
            deviations.reach(VerbsOutcome.RECEIVE_QUEUE_FULL);
        }
        if (!model.shared && model.state == ERR) {
            if (!pair.real().hasReceive() && deviations.excuses(Departure.RECEIVE_IN_ERR_IS_HELD)) {
                pair.real().queuePair.modify(Transition.to(ERR));
            }
            model.fail();
        }
    }

    private void postSends(VerbsAction.PostSends action) {
        Pair pair = pair(action.end());
        ModelQueuePair model = pair.model();
        if (model.destroyed) {
            return;
        }
        if (model.transport == Transport.UD && action.requests().size() > 1) {
            action.requests()
                    .forEach(request ->
                            apply(new VerbsAction.PostSends(action.end(), List.of(request), false, action.adapted())));
            return;
        }
        ModelQueuePair peer = pair(action.end().peer()).model();
        if (round == null && !lossy && isWorking(model) && !peer.hears(model)) {
            // So that the retries run out soon. The peer is as deaf afterwards as it was.
            WAY_UP.forEach(state -> step(model.end, state, true));
        }
        Round current = round != null ? round : new Round(model, peer, supports(Capability.ATOMICS), deviations);
        round = current;
        List<Work> works =
                current.shape(action, nextId, pair.real().queuePair.capacity().sendDepth());
        nextId += works.size();
        // Single posts stop at a refusal, which could leave an unsignalled request at the end.
        if (action.batched() || !works.stream().allMatch(work -> isWellFormed(current, pair, work.request()))) {
            post(current, pair, works);
        } else {
            int posted = 0;
            while (posted < works.size() && post(current, pair, List.of(works.get(posted)))) {
                posted++;
            }
        }
    }

    private static boolean isWellFormed(Round round, Pair pair, Request request) {
        return round.supports(request.opcode())
                && (!request.is(Request.Trait.INLINE)
                        || request.length() <= pair.real().queuePair.capacity().inlineBytes());
    }

    /** Posts with one doorbell, and returns whether all were taken. */
    private boolean post(Round current, Pair pair, List<Work> works) {
        DeviceQueuePair peer = pair(pair.model().end.peer()).real();
        boolean ready = pair.model().takesSends();
        if (!ready || !works.stream().allMatch(work -> isWellFormed(current, pair, work.request()))) {
            Class<?> type = ready ? IllegalArgumentException.class : IllegalStateException.class;
            Expectations.expect(
                    "posting " + works,
                    outcomeOf(() -> pair.real().postSends(works, peer)),
                    deviations.refusal(VerbsOutcome.POST_REFUSED, type));
            return false;
        }
        int taken;
        try {
            taken = pair.real().postSends(works, peer);
        } catch (IllegalStateException refusal) {
            if (pair.model().reachedRts || !deviations.excuses(Departure.NO_SENDS_WITHOUT_RTS)) {
                throw refusal;
            }
            return false;
        }
        int free = Math.clamp(pair.real().queuePair.capacity().sendDepth() - current.inFlight.size(), 0, works.size());
        if (taken <= free || !deviations.excuses(Departure.SEND_SLOTS_FREE_WITHOUT_A_POLL)) {
            Expectations.expect("requests taken by " + pair.model().end, taken, free);
        }
        current.inFlight.addAll(works.subList(0, taken));
        if (taken < works.size()) {
            deviations.reach(VerbsOutcome.SEND_QUEUE_FULL);
        }
        return taken == works.size();
    }

    private void settle(int limit) {
        Round ended = requireNonNull(round);
        round = null;
        if (ended.inFlight.isEmpty()) {
            return;
        }
        Pair from = pair(ended.from.end);
        Pair to = pair(ended.from.end.peer());
        List<Report> reports = from.real().awaitSend(ended.inFlight.getLast().id(), limit);
        if (lossy
                || ended.from.transport != Transport.RC
                || reports.stream().anyMatch(report -> report.status() != CompletionStatus.SUCCESS)) {
            nap();
        }
        Expectations.expect(
                "the last of " + ended.inFlight + " has ended, after " + reports,
                reports.isEmpty() ? null : reports.getLast().id(),
                ended.inFlight.getLast().id());
        int datagramBytes =
                machine(ended.from.end.side()).real().port.activeMtu().bytes();
        new Requester(from.model(), to.model(), datagramBytes, lossy, deviations).run(ended.inFlight, reports);
        compare(from);
        compare(to);
        if (ended.inFlight.stream().map(Work::request).anyMatch(Request::storesUnannounced)) {
            awaitMemory(machine(to.model().end.side()));
        }
        compareMemory();
    }

    /** The requester's completion may come before the responder's processor sees the bytes. */
    private void awaitMemory(Machine machine) {
        for (Duration pause = Duration.ofNanos(1000);
                pause.compareTo(LONGEST_LAG) < 0
                        && !machine.model().memory.matches(machine.real().contents());
                pause = pause.multipliedBy(2)) {
            host.sleep(pause);
        }
    }

    private void nap() {
        host.sleep(NAP);
        host.sleep(NAP);
    }

    private static void compare(Pair pair) {
        if (!pair.model().destroyed) {
            pair.real().expectSettled(pair.model());
        }
    }

    private void compareMemory() {
        for (Side side : Side.values()) {
            machine(side).model().memory.reconcile(side, machine(side).real().contents());
        }
    }

    private Machine machine(Side side) {
        return requireNonNull(machines.get(side));
    }

    private Pair pair(End end) {
        return requireNonNull(pairs.get(end));
    }

    /** Closes all that the chain has opened, but not the devices. */
    @Override
    public void close() {
        pairs.values().forEach(this::destroy);
        machines.values().forEach(machine -> machine.real().close());
    }
}
