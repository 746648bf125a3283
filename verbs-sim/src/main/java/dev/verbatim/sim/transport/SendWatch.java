package dev.verbatim.sim.transport;

import dev.verbatim.sim.memory.Borrower;
import dev.verbatim.sim.memory.Loan;
import dev.verbatim.sim.memory.Loans;
import dev.verbatim.sim.queue.SendQueue;
import dev.verbatim.sim.queue.SendWork;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.sim.trace.RarePath;
import dev.verbatim.sim.trace.TraceRecorder;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.provider.SendRequest;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Puts the requests of a send queue into the trace and into reports, and under the hazard checks. */
final class SendWatch {
    /** A request that is younger is simply on its way. */
    private static final long OVERDUE_NANOS = 100_000;

    private SendWatch() {}

    static void posted(SimQueuePair owner, int taken, boolean live) {
        TraceRecorder recorder = owner.scheduler.recorder;
        CallSite site = recorder.callSite();
        for (long index = owner.sendQueue.tail() - taken; index < owner.sendQueue.tail(); index++) {
            SendWork work = owner.sendQueue.get(index);
            SendRequest request = work.request;
            work.site = site;
            work.postedNanos = owner.scheduler.timeline.now();
            if (recorder.isOn()) {
                recorder.setLastPost(
                        new Borrower.Request(owner.hostName(), owner.number, request.opcode, request.id, site));
                recorder.note(
                        owner.hostName(),
                        Note.Kind.POST,
                        "post " + request.opcode + " " + request.id + " on QP " + owner.number + ", "
                                + request.totalBytes() + " bytes, " + request.flags);
            }
            if (request.opcode == Opcode.WRITE) {
                owner.lastWriteStart = request.remoteAddress;
                owner.lastWriteEnd = request.remoteAddress + request.totalBytes();
            }
            if (live && owner.scheduler.hazardReporter.isOn() && !request.flags.has(SendFlags.INLINE)) {
                work.loan = lend(
                        owner,
                        request,
                        new Borrower.Request(owner.hostName(), owner.number, request.opcode, request.id, site));
            }
        }
    }

    private static @Nullable Loan lend(SimQueuePair owner, SendRequest request, Borrower.Request borrower) {
        if (request.opcode.fetches()) {
            owner.landFetched();
        }
        Loan loan = Loans.ofBuffers(owner.device.protection(), request, borrower);
        if (request.opcode == Opcode.READ && !isFlush(owner, request)) {
            int peerNumber = owner.attributes.peerNumber;
            SimQueuePair peer = owner.reliablePeer();
            loan = peer == null ? loan : Loans.withReadTarget(loan, peer.protection(), peerNumber, request, borrower);
        }
        if (loan != null) {
            loan.watchSources();
        }
        return loan;
    }

    /** A word read back from the last WRITE is fetched for the order that it gives, so the peer may change it meanwhile. */
    private static boolean isFlush(SimQueuePair owner, SendRequest read) {
        return read.totalBytes() <= Long.BYTES
                && read.remoteAddress >= owner.lastWriteStart
                && read.remoteAddress + read.totalBytes() <= owner.lastWriteEnd;
    }

    static void refused(SimQueuePair owner, Opcode opcode, long id) {
        owner.scheduler.recorder.reached(RarePath.SEND_QUEUE_FULL);
        if (owner.scheduler.hazardReporter.isOn() && !owner.sendQueue.willFreeSlots()) {
            Borrower.Request refused = new Borrower.Request(
                    owner.hostName(), owner.number, opcode, id, owner.scheduler.recorder.callSite());
            owner.device
                    .host()
                    .resources()
                    .raise(
                            Hazard.SEND_QUEUE_STUCK,
                            refused
                                    + ", found the send queue full of unsignalled requests. Only polling a completion frees slots, so"
                                    + " it is full for good; post with SIGNALED at least once in each depth of the queue");
        }
    }

    static String describeRequests(SimQueuePair owner) {
        SendQueue queue = owner.sendQueue;
        return isOverdue(owner) ? "has " + unfinishedRequests(queue) + owner.whyNoProgress() : "";
    }

    private static boolean isOverdue(SimQueuePair owner) {
        SendQueue queue = owner.sendQueue;
        return queue.head() < queue.tail()
                && owner.scheduler.timeline.now() - queue.get(queue.head()).postedNanos >= OVERDUE_NANOS;
    }

    /** Says what else a program that waits on the queue pair may be waiting for. */
    static String describeRest(SimQueuePair owner) {
        SendQueue queue = owner.sendQueue;
        StringJoiner parts = new StringJoiner(" and ", "has ", "").setEmptyValue("");
        if (queue.head() < queue.tail() && !isOverdue(owner)) {
            parts.add(unfinishedRequests(queue));
        } else if (queue.head() == queue.tail() && queue.endsUnsignalled()) {
            parts.add("finished its last request, which was unsignalled and so gives no completion");
        }
        if (owner.receiver.posted() > 0) {
            parts.add(count(owner.receiver.posted(), "receive") + " that no message has filled");
        }
        return parts.toString();
    }

    /** Notes what a reset or a close throws away. Closing over posted receives is everyday practice, and not noted. */
    static void discarding(SimQueuePair owner, boolean closing) {
        SendQueue queue = owner.sendQueue;
        long[] unpolled = LongStream.concat(queue.unpolled(), owner.receiver.unpolledBeside(queue))
                .toArray();
        StringJoiner parts = new StringJoiner(" and ");
        if (queue.head() < queue.tail()) {
            parts.add(unfinishedRequests(queue));
        }
        if (unpolled.length > 0) {
            parts.add(count(unpolled.length, "completion") + " that nobody had polled, first that of request "
                    + unpolled[0]);
        }
        if (!closing && owner.receiver.posted() > 0) {
            parts.add(count(owner.receiver.posted(), "posted receive"));
        }
        if (parts.length() > 0) {
            String what = "queue pair " + owner.number + " was " + (closing ? "closed" : "reset")
                    + owner.scheduler.recorder.callSite() + ", which discarded " + parts;
            owner.device
                    .host()
                    .resources()
                    .discarded(
                            closing ? what : what + "; drain a queue pair before resetting it",
                            closing && !isOverdue(owner));
            owner.scheduler.recorder.note(owner.hostName(), Note.Kind.STATE, what);
        }
    }

    private static String unfinishedRequests(SendQueue queue) {
        SendWork oldest = queue.get(queue.head());
        return count(queue.tail() - queue.head(), "unfinished request") + ", first " + oldest.request.opcode + " "
                + oldest.request.id + ", posted" + oldest.site;
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
