package dev.verbatim.fastpath.transport;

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
    private final @Nullable CounterArray endpoint;
    private volatile ToLongFunction<Counter> levels = _ -> 0;

    /** Creates an endpoint's counters, or those of one of its channels. */
    public CounterArray(@Nullable CounterArray endpoint) {
        this.endpoint = endpoint;
    }

    /** Names the source of the values that are read off when asked for, rather than counted. */
    public void levels(ToLongFunction<Counter> source) {
        levels = source;
    }

    public void count(Counter counter) {
        add(counter, 1);
    }

    @SuppressWarnings("EnumOrdinal") // An index into a private array.
    public void add(Counter counter, long amount) {
        int index = counter.ordinal();
        VALUE.setOpaque(values, index, values[index] + amount);
        if (endpoint != null) {
            VALUE.setOpaque(endpoint.values, index, endpoint.values[index] + amount);
        }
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
        return counter.scope() != (endpoint == null ? Scope.CHANNEL : Scope.ENDPOINT);
    }
}
