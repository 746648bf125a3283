package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.verbs.AsyncEvent.Kind.SRQ_LIMIT_REACHED;
import static dev.verbatim.verbs.Transport.RC;

import dev.verbatim.verbs.Selectable;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.Task;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** One thread sleeping on several sources. */
final class SelectorCases {
    private SelectorCases() {}

    static void addTo(Catalog cases) {
        addSources(cases);
        addWaits(cases);
    }

    private static Selector open(Rig rig) {
        return rig.own(rig.host.openSelector());
    }

    /** Expects a select to run the source's action, in which polling the source finds something. */
    static void expectSelected(Rig rig, Selectable source, BooleanSupplier found) {
        Selector selector = open(rig);
        AtomicBoolean seen = new AtomicBoolean();
        selector.add(source, () -> seen.set(found.getAsBoolean()));
        long deadline = rig.deadline();
        while (!seen.get() && rig.host.nanoTime() < deadline) {
            selector.select(deadline);
        }
        rig.expect("the action found something", seen.get(), true);
    }

    private static void addSources(Catalog cases) {
        Setup pair = Setup.of(RC).withChannel();
        cases.add("selector/reports_a_channel", CONTRACT, pair, (rig, a, _) -> {
            a.sends.queue.arm();
            a.post(1, WRITE);
            expectSelected(
                    rig, rig.channel(), () -> a.sends.queue.equals(rig.channel().poll()));
        });
        cases.add("selector/reports_a_device", CONTRACT, Setup.of(RC).withSharedQueue(), (rig, a, b) -> {
            b.receive(101);
            rig.sharedQueue().armLimit(1);
            a.post(1, SEND);
            expectSelected(rig, rig.device, () -> rig.eventCount(SRQ_LIMIT_REACHED, rig.sharedQueue()) > 0);
        });
        cases.add("selector/source_stays_ready_until_polled", CONTRACT, pair, (rig, a, _) -> {
            Selector selector = watchingAReadyChannel(rig, a);
            rig.expect("actions run again", selector.selectNow(), 1);
            rig.channel().poll();
            rig.eventually("actions run after the poll", selector::selectNow, 0);
        });
        cases.add("selector/removed_source_is_not_reported", CONTRACT, pair, (rig, a, _) -> {
            Selector selector = watchingAReadyChannel(rig, a);
            selector.remove(rig.channel());
            rig.expect("actions run", selector.selectNow(), 0);
        });
        cases.add("selector/closed_source_is_removed", CONTRACT, rig -> {
            Selector selector = open(rig);
            selector.add(rig.channel(), () -> {});
            rig.channel().close();
            rig.expect("actions run", selector.select(rig.host.deadlineAfter(Rig.QUIET)), 0);
        });
        cases.add("selector/source_is_added_once", CONTRACT, rig -> {
            Selector selector = open(rig);
            selector.add(rig.channel(), () -> {});
            rig.expectThrows(
                    IllegalArgumentException.class, "adding again", () -> selector.add(rig.channel(), () -> {}));
        });
    }

    private static Selector watchingAReadyChannel(Rig rig, End a) {
        Selector selector = open(rig);
        selector.add(rig.channel(), () -> {});
        a.sends.queue.arm();
        a.post(1, WRITE);
        rig.eventually("actions run", selector::selectNow, 1);
        return selector;
    }

    private static void addWaits(Catalog cases) {
        cases.add(
                "selector/select_ends_by_its_deadline",
                CONTRACT,
                rig -> expectPromptSelect(rig, open(rig), rig.host.deadlineAfter(Rig.QUIET)));
        cases.add("selector/wakeup_ends_the_next_select", CONTRACT, rig -> {
            Selector selector = open(rig);
            selector.wakeup();
            selector.selectNow();
            expectPromptSelect(rig, selector, rig.deadline());
        });
        cases.add("selector/wakeup_ends_the_current_select", CONTRACT, rig -> {
            Selector selector = open(rig);
            Task<Integer> selecting = rig.spawn(() -> selector.select(rig.deadline()));
            rig.pause();
            selector.wakeup();
            rig.expect("actions run", selecting.join(Rig.PATIENCE.dividedBy(2)), 0);
        });
        cases.add(
                "selector/select_is_interruptible",
                CONTRACT,
                rig -> rig.expectInterruptible(selectingForLong(rig, open(rig))));
        cases.add("selector/select_ends_when_closed", CONTRACT, rig -> {
            Selector selector = open(rig);
            rig.expectEndedByClosing(selector, selectingForLong(rig, selector));
            rig.expect("a wake-up after closing", Rig.outcomeOf(selector::wakeup), ACCEPTED);
        });
    }

    // A select may return early, so one call is not sure to be asleep.
    private static Runnable selectingForLong(Rig rig, Selector selector) {
        long deadline = rig.deadline();
        return () -> {
            while (rig.host.nanoTime() < deadline) {
                selector.select(deadline);
            }
        };
    }

    private static void expectPromptSelect(Rig rig, Selector selector, long deadlineNanos) {
        long tooLate = rig.host.deadlineAfter(Rig.PATIENCE.dividedBy(2));
        rig.expect("actions run", selector.select(deadlineNanos), 0);
        rig.expect("it returned in time", rig.host.nanoTime() < tooLate, true);
    }
}
