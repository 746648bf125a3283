package dev.verbatim.fastpath.transport;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Counter.Scope;
import dev.verbatim.fastpath.Counters;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The counters of a channel or an endpoint. Its owner thread writes them, and any thread reads them. */
public final class CounterArray implements Counters {
    private static final VarHandle VALUE = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int COUNTERS = Counter.values().length;

    private final long[] values = new long[COUNTERS];
    /** Those of the endpoint, if these are a channel's. */
    private final long @Nullable [] sums;

    private volatile ToLongFunction<Counter> levels = _ -> 0;

    /** Creates an endpoint's counters, or those of one of its channels. */
    public CounterArray(@Nullable CounterArray endpoint) {
        this.sums = endpoint == null ? null : endpoint.values;
    }

    /** Names the source of the values that are read off when asked for, rather than counted. */
    public void levels(ToLongFunction<Counter> source) {
        levels = source;
    }

    public void count(Counter counter) {
        add(counter, 1);
    }

    public void add(Counter counter, long amount) {
        long[] endpoint = sums;
        add(values, counter, amount);
        if (endpoint != null) {
            add(endpoint, counter, amount);
        }
    }

    /** Counts a channel's message and its bytes. */
    public void countMessage(Counter messages, Counter bytes, long length) {
        long[] own = values;
        long[] endpoint = requireNonNull(sums);
        add(own, messages, 1);
        add(own, bytes, length);
        add(endpoint, messages, 1);
        add(endpoint, bytes, length);
    }

    @SuppressWarnings("EnumOrdinal") // An index into a private array.
    private static void add(long[] array, Counter counter, long amount) {
        VALUE.setOpaque(array, counter.ordinal(), array[counter.ordinal()] + amount);
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // As in add.
    public long get(Counter counter) {
        return applies(counter) ? (long) VALUE.getAcquire(values, counter.ordinal()) + levels.applyAsLong(counter) : 0;
    }

    @Override
    public Map<String, Long> snapshot() {
        Map<String, Long> byName = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            if (applies(counter)) {
                byName.put(counter.label(), get(counter));
            }
        }
        return Collections.unmodifiableMap(byName);
    }

    @Override
    public String toString() {
        return snapshot().toString();
    }

    private boolean applies(Counter counter) {
        return counter.scope() != (sums == null ? Scope.CHANNEL : Scope.ENDPOINT);
    }
}
