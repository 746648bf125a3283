package dev.verbatim.ibverbs.device;

import dev.verbatim.verbs.provider.Driver;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the driver of the queue that an event points to. Look it up before acknowledging the event: until then,
 * libibverbs keeps the queue from being destroyed and its address from being reused.
 */
final class EventTargets {
    private final Map<Long, Driver> byPointer = new ConcurrentHashMap<>();

    <T extends Driver> T add(long pointer, T driver) {
        byPointer.put(pointer, driver);
        return driver;
    }

    @Nullable
    Driver find(long pointer) {
        return byPointer.get(pointer);
    }

    /** Forgets a destroyed queue, unless a new one has its address already. */
    void remove(long pointer, Driver driver) {
        byPointer.remove(pointer, driver);
    }
}
