package dev.verbatim.fastpath.job;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A host with the JDK's clock and no devices, which is all that a job needs. It knows only the loopback address. */
final class RealTime {
    private RealTime() {}

    static Host host() {
        Host host = mock(Host.class, withSettings().stubOnly());
        when(host.nanoTime()).thenAnswer(_ -> System.nanoTime());
        when(host.deadlineAfter(any()))
                .thenAnswer(call ->
                        System.nanoTime() + call.<Duration>getArgument(0).toNanos());
        when(host.openSelector()).thenAnswer(_ -> selector());
        when(host.resolve(any()))
                .thenAnswer(call -> new InetSocketAddress(
                        InetAddress.getLoopbackAddress(),
                        Integer.parseInt(call.<String>getArgument(0).replaceFirst(".*:", ""))));
        return host;
    }

    static <T> CompletableFuture<T> start(Supplier<T> body) {
        return CompletableFuture.supplyAsync(body, Thread.ofPlatform().daemon()::start);
    }

    private static Selector selector() {
        Semaphore wakeups = new Semaphore(0);
        Selector selector = mock(Selector.class, withSettings().stubOnly());
        doAnswer(call ->
                        wakeups.tryAcquire(call.<Long>getArgument(0) - System.nanoTime(), TimeUnit.NANOSECONDS) ? 1 : 0)
                .when(selector)
                .select(anyLong());
        doAnswer(_ -> {
                    wakeups.release();
                    return null;
                })
                .when(selector)
                .wakeup();
        return selector;
    }
}
