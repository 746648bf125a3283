package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.expect;
import static dev.verbatim.model.onesided.SequentialMemory.pattern;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Window;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Jobs that the harness cannot hold: those that fail to open, are of an unusual size, or have a fake rank. */
public final class Openings {
    /** What is odd about a job. */
    public enum Oddity {
        ONE_RANK,
        OTHER_RAILS,
        OTHER_REGIONS,
        LOW_PIN_LIMIT,
        LOW_FIREHOSE_BUDGET,
        UNKNOWN_DEVICE,
        ABSENT_RANK
    }

    private static final int PAGE = 4096;

    private final Simulation sim;
    private final DeviceProfile profile;
    private final Duration timeout;
    private final OneSidedConfig config;
    private int hosts;

    public Openings(Simulation sim, DeviceProfile profile, Duration timeout) {
        this.sim = sim;
        this.profile = profile;
        this.timeout = timeout;
        this.config =
                OneSidedConfig.defaults().bounceBytes(PAGE).regionBytes(PAGE).timeout(timeout);
    }

    /** Runs a job of new hosts, whose last rank is the odd one. The fuzzer's leak check shows that nothing is left open. */
    public void run(Oddity oddity, int ranks) {
        checkRanges();
        runJob(oddity == Oddity.ONE_RANK ? 1 : ranks, job -> {
            boolean odd = job.rank() == job.size() - 1;
            switch (oddity) {
                case ONE_RANK -> workAlone(job);
                case OTHER_RAILS -> refuse(job, odd ? config.rails(2) : config, Reason.INVALID, "2 rails");
                case OTHER_REGIONS -> refuse(job, odd ? config.regionBytes(2 * PAGE) : config, Reason.INVALID, "8192");
                case LOW_PIN_LIMIT -> refuseOne(job, odd, config.pinLimitBytes(PAGE), Reason.PIN_LIMIT);
                case UNKNOWN_DEVICE ->
                    refuseOne(job, odd, config.devices(List.of(DevicePort.parse("none"))), Reason.NOT_FOUND);
                case LOW_FIREHOSE_BUDGET -> {
                    try (OneSided world = OneSided.open(job, odd ? config.firehoseBytes(2L * PAGE * ranks) : config)) {
                        Expect.failure(Reason.PIN_LIMIT, () -> world.allocate(1, Pinning.ON_DEMAND), "one region");
                        world.allocate(1, Pinning.WHOLE).close();
                    }
                }
                case ABSENT_RANK -> awaitAbsent(job, odd);
            }
        });
    }

    /** Runs a rank against a peer that tells one lie. */
    public void run(FakeRank.Lie lie) {
        runJob(2, job -> {
            if (job.rank() == 0) {
                FakeRank.withstand(job, config, lie);
            } else {
                FakeRank.play(job, lie, timeout);
            }
        });
    }

    private void runJob(int size, Consumer<Job> program) {
        LocalJob ranks = LocalJob.ofSize(size);
        IntStream.range(0, size).forEach(rank -> {
            Host added = sim.addHost("node" + hosts++, profile);
            sim.spawn(added.name(), host -> {
                try (Job job = ranks.join(host, rank)) {
                    program.accept(job);
                }
                return true;
            });
        });
        sim.run();
    }

    private void workAlone(Job job) {
        try (OneSided world = OneSided.open(job, config);
                Window window = world.allocate(3 * PAGE, Pinning.ON_DEMAND)) {
            if (profile.capabilities().contains(Capability.ATOMICS)) {
                window.lock(0, 0);
                window.startPut(0, PAGE, pattern(0, 2 * PAGE));
                window.unlock(0, 0);
            } else {
                window.put(0, PAGE, pattern(0, 2 * PAGE));
            }
            expect(
                    "a put to the only rank",
                    pattern(0, 2 * PAGE),
                    window.local().asSlice(PAGE));
            // A put may overlap its own source.
            window.put(0, PAGE + 1, window.local(), PAGE, PAGE);
            expect(
                    "a put within a window",
                    pattern(0, 2 * PAGE).asSlice(0, PAGE),
                    window.local().asSlice(PAGE + 1, PAGE));
        }
    }

    private void refuseOne(Job job, boolean odd, OneSidedConfig flawed, Reason reason) {
        refuse(job, odd ? flawed : config, odd ? reason : Reason.DISCONNECTED, "");
    }

    private static void refuse(Job job, OneSidedConfig given, Reason reason, String words) {
        Expect.failure(reason, () -> OneSided.open(job, given), words);
    }

    private void awaitAbsent(Job job, boolean absent) {
        Host host = job.host();
        if (!absent) {
            long start = host.nanoTime();
            refuse(job, config, Reason.TIMED_OUT, "");
            new Cutoff(Reason.TIMED_OUT, timeout).checkTime(host.nanoTime() - start, Cutoff.PAUSES);
        }
        // Leaving the job would end the wait of the others.
        host.sleep(timeout.multipliedBy(2));
    }

    private void checkRanges() {
        checkRange(config::pinLimitBytes, 1, Long.MAX_VALUE, 0);
        checkRange(config::firehoseBytes, 1, Long.MAX_VALUE, 0);
        checkRange(config::localPinBytes, 0, Long.MAX_VALUE, -1);
        checkRange(config::bounceBytes, PAGE, 1 << 30, 0, PAGE + 1, (1 << 30) + PAGE);
        checkRange(bytes -> config.regionBytes((int) bytes), PAGE, 128 << 10, PAGE / 2, 3 * PAGE, 256 << 10);
        checkRange(count -> config.maxPending((int) count), 1, 1 << 16, 0, (1 << 16) + 1);
    }

    private static void checkRange(LongFunction<OneSidedConfig> setting, long least, long most, long... wrong) {
        Expect.that(setting.apply(least).toString().contains("=" + least + ","), "a setting lost the value " + least);
        Expect.that(setting.apply(most).toString().contains("=" + most + ","), "a setting lost the value " + most);
        for (long value : wrong) {
            Expect.refusal(IllegalArgumentException.class, () -> requireNonNull(setting.apply(value)), "not " + value);
        }
    }
}
