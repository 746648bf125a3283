package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Dice;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.Party.Attention;
import dev.verbatim.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * An endpoint waits while nothing happens, perhaps for longer than every timeout. It sleeps, keeps its channel, and ends
 * the wait when it should: at the deadline, or at once when it is woken.
 */
record Idling(Wait call, Alarm alarm, Duration time) implements Plot {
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
        ARRIVAL
    }

    static Idling draw(Dice dice) {
        return new Idling(
                dice.pick(Wait.values()),
                dice.pick(Alarm.values()),
                dice.oneIn(2)
                        ? Clock.brief(dice)
                        : Duration.ofMillis(dice.random().nextInt(5_000, 70_000)));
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
        Party near = line.owner;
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
                new Idling(Wait.POLL, Alarm.DEADLINE, time).waitInVain(stage, line, time);
            }
            case WAKEUP, INTERRUPT, ARRIVAL -> rouse(stage, line, address);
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
        Party near = line.owner;
        Party far = stage.far();
        AtomicBoolean changed = new AtomicBoolean();
        BooleanSupplier condition =
                () -> changed.get() || line.count(Counter.WINDOW_HELD) + line.count(Counter.RING_HELD) > 0;
        Call waiting = new Call(near.host, call, false, () -> make(line, Clock.ENDLESS, condition));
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

    private void make(Line line, Duration timeout, BooleanSupplier condition) {
        Party near = line.owner;
        switch (call) {
            case POLL -> expect("the events of a poll", near.poll(timeout), alarm == Alarm.ARRIVAL ? 1 : 0);
            case PROGRESS_UNTIL ->
                expect("a wait's result", near.endpoint.progressUntil(condition, timeout), condition.getAsBoolean());
            case ACCEPT -> near.given(near.endpoint.accept(timeout));
            case RECEIVE -> line.receive(timeout);
        }
    }
}
