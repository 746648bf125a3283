package dev.verbatim.model.verbs;

import static dev.verbatim.verbs.CompletionStatus.LOC_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_LEN_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_PROT_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_QP_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.RNR_RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static java.util.Objects.requireNonNull;

import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.verbs.Request.Trait;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/** The rules for a request that has reached its peer. Each gives the statuses that an RC requester may then see. */
final class Responder {
    private static final Set<CompletionStatus> DONE = EnumSet.of(SUCCESS);

    private final ModelQueuePair self;
    private final ModelSide side;
    private final DeviationPolicy deviations;

    Responder(ModelQueuePair self, DeviationPolicy deviations) {
        this.self = self;
        this.side = self.side;
        this.deviations = deviations;
    }

    /** Serves a request. The data is what a SEND or WRITE carries, or gets what a READ or atomic returns. */
    Set<CompletionStatus> serve(Work work, byte[] data) {
        Request request = work.request();
        Set<CompletionStatus> objections = request.opcode() == Opcode.SEND ? Set.of() : objectionsTo(request);
        // With two things wrong, a device may notice either first.
        if (request.usesReceive()
                && self.receives.isEmpty()
                && (objections.isEmpty() || self.probe.state() != QueuePairState.ERR)) {
            if (request.opcode() == Opcode.WRITE && objections.isEmpty()) {
                // Only the last packet tells of the immediate data.
                side.memory.forget(request.target());
            }
            deviations.reach(VerbsOutcome.NO_RECEIVE);
            return EnumSet.of(RNR_RETRY_EXC_ERR);
        }
        if (!objections.isEmpty()) {
            refuse(request);
            return objections;
        }
        if (request.opcode() == Opcode.SEND) {
            return receive(request, data);
        }
        access(work, data);
        return DONE;
    }

    private Set<CompletionStatus> objectionsTo(Request request) {
        Access right = switch (request.opcode()) {
            case WRITE -> Access.REMOTE_WRITE;
            case READ -> Access.REMOTE_READ;
            default -> Access.REMOTE_ATOMIC;
        };
        if (!self.remoteAccess.contains(right) && !deviations.excuses(Departure.QUEUE_PAIR_RIGHTS_IGNORED)) {
            deviations.reach(VerbsOutcome.RIGHT_MISSING_ON_QUEUE_PAIR);
            return EnumSet.of(REM_INV_REQ_ERR, REM_ACCESS_ERR);
        }
        Buffer target = request.target();
        boolean windowed = request.is(Trait.THROUGH_WINDOW);
        boolean opened = windowed ? windowOpens(target, right) : side.opens(target, right);
        if (target.length() == 0) {
            if (!opened) {
                deviations.reach(VerbsOutcome.EMPTY_ACCESS_WITH_BAD_KEY);
            }
            return Set.of();
        }
        if (opened && !target.overruns() && (!windowed || windowCovers(target))) {
            if (windowed) {
                deviations.reach(VerbsOutcome.WINDOW_ACCESS);
            }
            return Set.of();
        }
        deviations.reach(windowed ? VerbsOutcome.WINDOW_DENIAL : VerbsOutcome.BAD_REMOTE_KEY);
        return EnumSet.of(REM_ACCESS_ERR);
    }

    private boolean windowOpens(Buffer target, Access right) {
        return side.isBoundThrough(self.end)
                && !target.forged()
                && requireNonNull(side.window).rights().contains(right)
                && (right != Access.REMOTE_ATOMIC || !deviations.excuses(Departure.NO_ATOMICS_THROUGH_WINDOWS));
    }

    private boolean windowCovers(Buffer target) {
        Buffer range = requireNonNull(side.window).range();
        return (target.offset() >= range.offset() && target.end() <= range.end())
                || deviations.excuses(Departure.WINDOW_RANGE_UNCHECKED);
    }

    /** UC drops the message. RC fails, and may blame the receive that the message would have used. */
    private void refuse(Request request) {
        if (self.transport != Transport.RC) {
            return;
        }
        if (request.usesReceive() && !self.receives.isEmpty() && (!self.shared || self.probe.hasReceive())) {
            CompletionStatus status = takeReceive().status();
            if (status != REM_ACCESS_ERR || !deviations.excuses(Departure.REQUESTER_STATUS_ON_A_RECEIVE)) {
                Expectations.expectAmong(
                        self.end + "'s receive", status, EnumSet.of(LOC_ACCESS_ERR, LOC_PROT_ERR, WR_FLUSH_ERR));
            }
        }
        self.fail();
    }

    private void access(Work work, byte[] data) {
        Request request = work.request();
        Buffer target = request.target();
        if (request.opcode().fetches()) {
            System.arraycopy(side.memory.gather(List.of(target)), 0, data, 0, data.length);
        }
        switch (request.opcode()) {
            case WRITE -> {
                side.memory.scatter(List.of(target), data);
                if (request.usesReceive()) {
                    expectSuccess(takeReceive(), request, Opcode.RECEIVE_WRITE, data.length);
                }
                deviations.reach(request.usesReceive() ? VerbsOutcome.WRITE_WITH_IMMEDIATE : VerbsOutcome.WRITE);
            }
            case FETCH_ADD -> {
                side.memory.setWord(target, side.memory.word(target) + request.operand());
                deviations.reach(VerbsOutcome.FETCH_ADD);
            }
            case COMPARE_SWAP -> {
                boolean matches = side.memory.word(target) == work.expected();
                if (matches) {
                    side.memory.setWord(target, request.operand());
                }
                deviations.reach(matches ? VerbsOutcome.SWAP_DONE : VerbsOutcome.SWAP_DECLINED);
            }
            default -> deviations.reach(VerbsOutcome.READ);
        }
    }

    private Set<CompletionStatus> receive(Request request, byte[] payload) {
        int header = self.transport == Transport.UD ? QueuePair.DATAGRAM_HEADER_BYTES : 0;
        int length = header + payload.length;
        ModelSide.Receive receive = self.receives.element();
        boolean tooShort = length > Buffer.totalBytes(receive.buffers());
        if (tooShort && header > 0 && deviations.excuses(Departure.SHORT_DATAGRAM_RECEIVE_IS_KEPT)) {
            return DONE;
        }
        // A device may check the whole scatter list, or only what the message fills.
        List<Buffer> filled = ModelMemory.prefix(receive.buffers(), length);
        Set<CompletionStatus> legal = EnumSet.noneOf(CompletionStatus.class);
        if (tooShort) {
            legal.add(LOC_LEN_ERR);
        } else if (isWritable(receive, filled)) {
            legal.add(SUCCESS);
        }
        if (!isWritable(receive, receive.buffers())) {
            legal.add(LOC_PROT_ERR);
        }

        Report report = takeReceive();
        if (report.status() != SUCCESS) {
            return failReceive(receive, report.status(), legal);
        }
        Expectations.expectAmong(self.end + "'s receive " + receive.id(), SUCCESS, legal);
        expectSuccess(report, request, Opcode.RECEIVE, length);
        side.memory.scatter(
                filled, ByteBuffer.allocate(length).put(header, payload).array());
        ModelMemory.prefix(filled, header).forEach(side.memory::forget);
        if (request.is(Trait.INVALIDATING)) {
            side.window = null;
            deviations.reach(VerbsOutcome.REMOTE_INVALIDATION);
        }
        deviations.reach(
                switch (self.transport) {
                    case RC -> self.shared ? VerbsOutcome.SHARED_RECEIVE : VerbsOutcome.RC_DELIVERY;
                    case UC -> VerbsOutcome.UC_DELIVERY;
                    case UD -> VerbsOutcome.UD_DELIVERY;
                });
        if (filled.size() > 1) {
            deviations.reach(VerbsOutcome.SCATTERED_RECEIVE);
        }
        return DONE;
    }

    private Set<CompletionStatus> failReceive(
            ModelSide.Receive receive, CompletionStatus status, Set<CompletionStatus> legal) {
        boolean excused = status == LOC_QP_OP_ERR
                && ((legal.contains(LOC_LEN_ERR) && deviations.excuses(Departure.SHORT_RECEIVE_STATUS))
                        || (legal.contains(LOC_PROT_ERR) && deviations.excuses(Departure.BAD_RECEIVE_STATUS)));
        if (!excused) {
            Expectations.expectAmong(self.end + "'s receive " + receive.id(), status, legal);
        }
        deviations.reach(legal.contains(LOC_LEN_ERR) ? VerbsOutcome.SHORT_RECEIVE : VerbsOutcome.BAD_RECEIVE);
        for (int i = 0; i < receive.buffers().size(); i++) {
            if (ModelSide.opens(receive.regions().get(i), receive.buffers().get(i), Access.LOCAL_WRITE)) {
                side.memory.forget(receive.buffers().get(i));
            }
        }
        // Anyone may send a datagram, so a device need not let an overlong one stop the queue pair.
        if (self.transport != Transport.UD || status != LOC_LEN_ERR || self.probe.state() == QueuePairState.ERR) {
            self.fail();
        }
        return EnumSet.of(status == LOC_LEN_ERR ? REM_INV_REQ_ERR : REM_OP_ERR);
    }

    private static boolean isWritable(ModelSide.Receive receive, List<Buffer> buffers) {
        return IntStream.range(0, buffers.size())
                .allMatch(i -> ModelSide.opens(receive.regions().get(i), buffers.get(i), Access.LOCAL_WRITE)
                        && !buffers.get(i).overruns());
    }

    private Report takeReceive() {
        Report report = self.probe.awaitReceive();
        long id = self.receives.remove().id();
        Expectations.expect(self.end + "'s next receive", report == null ? null : report.id(), id);
        return requireNonNull(report);
    }

    private void expectSuccess(Report report, Request request, Opcode opcode, int bytes) {
        OptionalInt immediate =
                request.is(Trait.IMMEDIATE) ? OptionalInt.of((int) request.operand()) : OptionalInt.empty();
        boolean invalidated = request.is(Trait.INVALIDATING)
                && (report.invalidated() || !deviations.excuses(Departure.INVALIDATED_KEY_UNREPORTED));
        Expectations.expect(
                self.end + "'s receive",
                report,
                new Report(report.id(), SUCCESS, opcode, bytes, immediate, invalidated));
    }
}
