package dev.verbatim.ibverbs.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.Readiness;
import dev.verbatim.verbs.provider.JdkRuntime;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EpollSelectorTest {
    private final JdkRuntime clock = new JdkRuntime();
    private final EpollSelector selector = EpollSelector.open(clock);
    private final Source source = new Source();
    private final int[] tokens = new int[4];

    private static final class Source implements Watchable {
        private final int eventfd = (int) Libc.EVENTFD.call(0, 0).value();
        private final EventDescriptor descriptor = new EventDescriptor(eventfd);

        @Override
        public EventDescriptor descriptor() {
            return descriptor;
        }

        @Override
        public void close() {
            descriptor.release();
            Libc.CLOSE.call(eventfd);
        }
    }

    @AfterEach
    void close() {
        selector.close();
        source.close();
        // An interrupting thread may be this late.
        selector.wakeup();
    }

    @Test
    void aSourceIsReportedWhileItIsReadyAndWatched() {
        selector.add(source, 7);
        assertThat(source.descriptor.isQuiet()).isTrue();
        assertThat(selector.await(0, tokens)).isZero();

        Readiness.signal(source.eventfd);
        assertThat(source.descriptor.isQuiet()).isFalse();
        assertThat(selector.await(Long.MAX_VALUE, tokens)).isOne();
        assertThat(selector.await(0, tokens)).isOne();
        assertThat(tokens[0]).isEqualTo(7);

        selector.remove(source);
        assertThat(selector.await(0, tokens)).isZero();
    }

    @Test
    void aWakeupEndsOneSleep() {
        selector.wakeup();
        assertThat(selector.await(Long.MAX_VALUE, tokens)).isZero();

        long deadline = clock.nanoTime() + 20_000_000;
        selector.await(deadline, tokens);
        assertThat(clock.nanoTime()).isGreaterThanOrEqualTo(deadline);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachInterruptEndsASleepAndLeavesTheFlagSet(boolean virtual) throws Exception {
        for (int round = 0; round < 4; round++) {
            FutureTask<Boolean> sleeper = new FutureTask<>(() -> {
                while (!Thread.currentThread().isInterrupted()) {
                    selector.await(Long.MAX_VALUE, tokens);
                }
                selector.await(Long.MAX_VALUE, tokens);
                return Thread.currentThread().isInterrupted();
            });
            Thread thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(sleeper);
            Thread.sleep(10L * round);
            thread.interrupt();
            assertThat(sleeper.get()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"5,5,0", "-9223372036854775808,5,0", "6,5,1", "1000006,5,2", "9223372036854775807,0,2147483647"})
    void aDeadlineIsRoundedUpToMilliseconds(long deadlineNanos, long nowNanos, int millis) {
        assertThat(EpollSelector.millisUntil(deadlineNanos, nowNanos)).isEqualTo(millis);
    }
}
