package dev.verbatim.model.verbs;

import static dev.verbatim.verbs.CompletionStatus.LOC_LEN_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_PROT_ERR;
import static dev.verbatim.verbs.CompletionStatus.RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;

import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.verbs.Request.Trait;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules for a send queue: it runs requests in order, and flushes those behind the first that fails. */
final class Requester {
    private final ModelQueuePair self;
    private final ModelQueuePair peer;
    private final int datagramBytes;
    private final boolean lossy;
    private final DeviationPolicy deviations;

    Requester(ModelQueuePair self, ModelQueuePair peer, int datagramBytes, boolean lossy, DeviationPolicy deviations) {
        this.self = self;
        this.peer = peer;
        this.datagramBytes = datagramBytes;
        this.lossy = lossy;
        this.deviations = deviations;
    }

    /** Runs requests that were in flight together, and checks the completions that they gave. */
    void run(List<Work> round, List<Report> reports) {
        boolean peerWorked = peer.state != QueuePairState.ERR;
        List<Set<CompletionStatus>> legal = new ArrayList<>();
        round.forEach(work -> legal.add(execute(work)));
        boolean peerFailed = peerWorked && peer.state == QueuePairState.ERR;

        Deque<Report> unread = new ArrayDeque<>(reports);
        boolean failed = false;
        for (int i = 0; i < round.size(); i++) {
            Work work = round.get(i);
            Request request = work.request();
            Report report = !unread.isEmpty() && unread.element().id() == work.id() ? unread.remove() : null;
            CompletionStatus status = report == null ? SUCCESS : report.status();
            String aspect = self.end + "'s " + work;
            if (failed) {
                Expectations.expect(aspect, status, WR_FLUSH_ERR);
                deviations.reach(VerbsOutcome.SEND_FLUSHED);
            } else if (!legal.get(i).contains(status)
                    && !isEarlyFailure(status, round.subList(i, round.size()), peerFailed)) {
                Expectations.expectAmong(aspect, status, legal.get(i));
            }
            if (status == SUCCESS) {
                expectSuccess(aspect, work, report);
                continue;
            }
            if (!failed && i > 0) {
                deviations.reach(VerbsOutcome.FAILURE_AFTER_SUCCESS);
            }
            failed = true;
            if (request.opcode().fetches() && !legal.get(i).contains(WR_FLUSH_ERR)) {
                request.buffers().stream()
                        .filter(buffer -> self.side.opens(buffer, Access.LOCAL_WRITE))
                        .forEach(self.side.memory::forget);
            }
        }
        Expectations.expect(self.end + "'s surplus completions", List.copyOf(unread), List.of());
    }

    private void expectSuccess(String aspect, Work work, @Nullable Report report) {
        Request request = work.request();
        if (request.is(Trait.SIGNALED)) {
            int bytes = request.opcode().fetches() ? request.length() : 0;
            Expectations.expect(aspect, report, Report.success(work.id(), request.opcode(), bytes));
        } else {
            Expectations.expect(aspect + " has a completion", report != null, false);
            deviations.reach(VerbsOutcome.UNSIGNALED_SUCCESS);
        }
    }

    /** Returns whether the failure of this or a later request may show here, in this form. */
    private boolean isEarlyFailure(CompletionStatus status, List<Work> rest, boolean peerFailed) {
        if (status == RETRY_EXC_ERR && lossy && peerFailed) {
            // A peer in ERR does not repeat the answers that were lost.
            deviations.reach(VerbsOutcome.ERROR_REPORT_LOST);
            return true;
        }
        return status == WR_FLUSH_ERR
                && rest.stream().anyMatch(work -> self.side.hasBadSource(work.request()))
                && deviations.excuses(Departure.LOCAL_ERROR_IS_A_FLUSH);
    }

    private Set<CompletionStatus> execute(Work work) {
        Request request = work.request();
        if (self.state != QueuePairState.RTS) {
            return EnumSet.of(WR_FLUSH_ERR);
        }
        boolean oversized = self.transport == Transport.UD && request.length() > datagramBytes;
        if (oversized && deviations.excuses(Departure.OVERSIZED_DATAGRAM_SUCCEEDS)) {
            return EnumSet.of(SUCCESS);
        }
        if (self.side.hasBadSource(request)) {
            return fail(VerbsOutcome.BAD_SOURCE, EnumSet.of(LOC_PROT_ERR));
        }
        if (oversized) {
            return fail(VerbsOutcome.OVERSIZED_DATAGRAM, EnumSet.of(LOC_LEN_ERR));
        }
        byte[] data = request.is(Trait.INLINE) ? request.inlineData() : self.side.memory.gather(request.buffers());
        boolean heard = peer.hears(self) && !request.is(Trait.WRONG_QUEUE_KEY);
        Set<CompletionStatus> answer =
                heard ? new Responder(peer, deviations).serve(work, data) : EnumSet.of(RETRY_EXC_ERR);
        if (answer.contains(SUCCESS) && request.is(Trait.INLINE)) {
            deviations.reach(VerbsOutcome.INLINE_DATA);
        }
        if (self.transport == Transport.RC) {
            return complete(request, data, answer);
        }
        if (!answer.contains(SUCCESS)) {
            deviations.reach(VerbsOutcome.SILENT_DROP);
        }
        return EnumSet.of(SUCCESS);
    }

    private Set<CompletionStatus> complete(Request request, byte[] data, Set<CompletionStatus> answer) {
        boolean badDestination = self.side.hasBadDestination(request);
        if (answer.contains(RETRY_EXC_ERR)) {
            return fail(VerbsOutcome.SILENT_PEER, badDestination ? EnumSet.of(RETRY_EXC_ERR, LOC_PROT_ERR) : answer);
        }
        if (!answer.contains(SUCCESS)) {
            self.failSending();
            return answer;
        }
        self.nextSequence++;
        peer.expectedSequence++;
        if (badDestination) {
            if (request.opcode().isAtomic()) {
                peer.side.memory.forget(request.target());
            }
            return fail(VerbsOutcome.BAD_DESTINATION, EnumSet.of(LOC_PROT_ERR));
        }
        if (request.opcode().fetches()) {
            self.side.memory.scatter(request.buffers(), data);
        }
        return answer;
    }

    private Set<CompletionStatus> fail(VerbsOutcome cause, Set<CompletionStatus> statuses) {
        deviations.reach(cause);
        self.failSending();
        return statuses;
    }
}
