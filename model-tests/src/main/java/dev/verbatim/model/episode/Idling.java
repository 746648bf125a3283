package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * An endpoint waits while nothing happens, perhaps for longer than every timeout. It sleeps, keeps its channel, and ends
 * the wait when it should: at the deadline, or at once when it is woken.
 *
 * @param inHandler whether a call that is to be roused is made from a handler, if it can be
 */
record Idling(Wait call, Alarm alarm, Duration time, boolean inHandler) implements Script {
    enum Wait {
        POLL,
        PROGRESS_UNTIL,
        ACCEPT,
        RECEIVE
    }

    enum Alarm {
        DEADLINE,
        /** The owner is away for the whole time, and must not blame its peer for that. */
        ABSENCE,
        WAKEUP_BEFORE,
        WAKEUP,
        INTERRUPT,
        /** What the call waits for. */
        ARRIVAL,
        /** Another thread hands it a request, which it must answer whatever it waits for. */
        ADOPTION
    }

    static Idling draw(Generator generator) {
        return new Idling(
                generator.pick(Wait.values()),
                generator.pick(Alarm.values()),
                generator.oneIn(2)
                        ? Clock.brief(generator)
                        : Duration.ofMillis(generator.random().nextInt(5_000, 70_000)),
                generator.oneIn(2));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig);
        if (alarm == Alarm.ABSENCE || time.toSeconds() % 2 == 1) {
            stage.nearConfig = stage.nearConfig.with(Setting.PEER_TIMEOUT, Clock.AMPLE.multipliedBy(2));
        }
        if (alarm == Alarm.ABSENCE) {
            stage.farConfig = stage.farConfig.with(Setting.PEER_TIMEOUT, Duration.ZERO);
        }
        Line line = stage.connect();
        EndpointActor near = line.owner;
        InetSocketAddress address = near.address();
        stage.settle();
        switch (alarm) {
            case DEADLINE -> waitInVain(stage, line, time);
            case ABSENCE -> {
                near.host.sleep(time.plus(near.setting(Setting.PEER_TIMEOUT).multipliedBy(2)));
                waitInVain(stage, line, Duration.ofSeconds(3));
            }
            case WAKEUP_BEFORE -> {
                near.endpoint.wakeup();
                near.endpoint.wakeup();
                if (call != Wait.POLL) {
                    waitInVain(stage, line, time);
                }
                long now = stage.clock.now();
                near.poll(Clock.ENDLESS);
                stage.clock.expectAt("the end of a poll after a wake-up", now, stage.clock.now());
                new Idling(Wait.POLL, Alarm.DEADLINE, time, false).waitInVain(stage, line, time);
            }
            case WAKEUP, INTERRUPT, ARRIVAL, ADOPTION -> rouse(stage, line, address);
        }
        stage.exchange(line, 7);
    }

    private void waitInVain(Stage stage, Line line, Duration timeout) {
        long sleeps = line.owner.count(Counter.SLEEPS);
        Call waiting = new Call(stage.nearHost, call, false, () -> make(line, timeout, () -> false));
        if (call == Wait.ACCEPT || call == Wait.RECEIVE) {
            waiting.expectFailure(Reason.TIMED_OUT);
        } else {
            waiting.expectReturn();
        }
        stage.clock.expectAt("the end of " + call, waiting.startNanos + timeout.toNanos(), waiting.endNanos);
        sleeps = line.owner.count(Counter.SLEEPS) - sleeps;
        // Probes wake it a few times a second at most, and a ring only until it is parked.
        long most = 60 + 10 * (timeout.toSeconds() + stage.clock.losses());
        if (timeout.compareTo(Clock.PROMPT) > 0 && (sleeps == 0 || sleeps > most)) {
            throw new AssertionError("SLEEPS in " + timeout + ": saw " + sleeps + ", the model allows 1 to " + most);
        }
    }

    private void rouse(Stage stage, Line line, InetSocketAddress address) {
        EndpointActor near = line.owner;
        EndpointActor far = stage.far();
        AtomicBoolean changed = new AtomicBoolean();
        BooleanSupplier condition =
                () -> changed.get() || line.count(Counter.WINDOW_HELD) + line.count(Counter.RING_HELD) > 0;
        Runnable wait = () -> make(line, Clock.ENDLESS, condition);
        Call waiting = new Call(
                near.host, call, false, inHandler && call != Wait.POLL ? stage.insideHandler(line, wait) : wait);
        waiting.expectWaitingAfter(time);
        long now = stage.clock.now();
        if (alarm == Alarm.INTERRUPT) {
            waiting.interrupt();
            waiting.expectFailure(Reason.INTERRUPTED);
            stage.clock.expectAt("the end of an interrupted " + call, now, waiting.endNanos);
            return;
        }
        if (alarm == Alarm.WAKEUP) {
            changed.set(true);
            near.endpoint.wakeup();
            if (call == Wait.POLL || call == Wait.PROGRESS_UNTIL) {
                waiting.expectReturn();
                stage.clock.expectAt("the end of a woken " + call, now, waiting.endNanos);
                return;
            }
            waiting.expectWaitingAfter(Clock.PROMPT);
            now = stage.clock.now();
        }
        if (alarm == Alarm.ADOPTION) {
            long opened = near.count(Counter.CHANNELS_OPENED);
            Line caller = adopt(stage);
            if (call == Wait.POLL || call == Wait.ACCEPT) {
                waiting.expectReturn();
                stage.clock.expectPromptly("the end of " + call, now, waiting.endNanos);
                return;
            }
            while (!caller.announced || near.count(Counter.CHANNELS_OPENED) == opened) {
                stage.clock.expectPromptly("the answer to an adopted request", now, stage.clock.now());
                waiting.expectWaitingAfter(Clock.PROMPT.dividedBy(10));
            }
            now = stage.clock.now();
        }
        far.attend(Attention.NONE);
        if (call == Wait.ACCEPT) {
            far.startConnect(address, Clock.AMPLE);
        } else {
            line.peer().trySend(11, MemoryKind.ARRAY);
        }
        far.attend(Attention.POLLING);
        waiting.expectReturn();
        stage.clock.expectPromptly("the end of " + call, now, waiting.endNanos);
    }

    /** Returns the far end of a channel whose request the near endpoint has been handed. */
    private static Line adopt(Stage stage) {
        Host host = stage.nearHost;
        try (Listener listener = host.listen(host.resolve(host.name() + ":0"))) {
            stage.far().attend(Attention.NONE);
            Line caller = stage.far().startConnect(listener.address(), Clock.AMPLE);
            stage.far().attend(Attention.POLLING);
            stage.near()
                    .endpoint
                    .adopt(requireNonNull(listener.await(stage.clock.after(Clock.AMPLE)), "no request came"));
            return caller;
        }
    }

    private void make(Line line, Duration timeout, BooleanSupplier condition) {
        EndpointActor near = line.owner;
        switch (call) {
            case POLL ->
                expect(
                        "the events of a poll",
                        near.poll(timeout),
                        alarm == Alarm.ARRIVAL || alarm == Alarm.ADOPTION ? 1 : 0);
            case PROGRESS_UNTIL ->
                expect("a wait's result", near.endpoint.progressUntil(condition, timeout), condition.getAsBoolean());
            case ACCEPT -> near.given(near.endpoint.accept(timeout));
            case RECEIVE -> line.receive(timeout);
        }
    }
}
