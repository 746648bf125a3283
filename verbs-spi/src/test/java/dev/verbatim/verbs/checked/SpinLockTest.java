package dev.verbatim.verbs.checked;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpinLockTest {
    private final SpinLock lock = new SpinLock();
    private int count;

    private void take() {
        lock.lock(Thread.currentThread().threadId());
    }

    @Test
    void threadsOfBothKindsExcludeEachOther() {
        int rounds = 50_000;
        Runnable add = () -> {
            for (int round = 0; round < rounds; round++) {
                take();
                count++;
                lock.unlock();
            }
        };
        List<CompletableFuture<Void>> threads = Stream.of(
                        Thread.ofPlatform(), Thread.ofPlatform(), Thread.ofVirtual(), Thread.ofVirtual())
                .map(kind -> CompletableFuture.runAsync(add, kind::start))
                .toList();
        threads.forEach(CompletableFuture::join);

        assertThat(count).isEqualTo(threads.size() * rounds);
    }

    @Test
    void anInterruptedWaiterSleepsUntilTheLastUnlockAndKeepsItsInterrupt() throws InterruptedException {
        AtomicBoolean keptInterrupt = new AtomicBoolean();
        take();
        take();
        lock.unlock();
        Thread waiter = Thread.ofPlatform().start(() -> {
            Thread.currentThread().interrupt();
            take();
            keptInterrupt.set(Thread.interrupted());
            count++;
            lock.unlock();
        });
        while (waiter.isAlive() && waiter.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }
        assertThat(count).isZero();

        lock.unlock();
        waiter.join();

        assertThat(count).isOne();
        assertThat(keptInterrupt).isTrue();
    }
}
