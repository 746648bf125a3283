package dev.verbatim.sim.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Hands out 24-bit numbers in rising order, so that none comes back soon, and finds their objects with one array read.
 *
 * @param <T> the type of the objects
 */
public final class NumberTable<T> {
    private static final int LAST_NUMBER = 0xFF_FFFE;
    private static final int FIRST_NUMBER = 2;

    private record Entry<T>(int number, T value) {}

    private List<@Nullable Entry<T>> slots = emptySlots(8);
    private int size;
    private int nextNumber;

    public NumberTable(int firstNumber) {
        this.nextNumber = Math.clamp(firstNumber, FIRST_NUMBER, LAST_NUMBER);
    }

    public int size() {
        return size;
    }

    public <V extends T> V add(IntFunction<V> factory) {
        if (2 * size >= slots.size()) {
            grow();
        }
        int number;
        do {
            number = nextNumber;
            nextNumber = number == LAST_NUMBER ? FIRST_NUMBER : number + 1;
        } while (slots.get(slotOf(number)) != null);
        V value = factory.apply(number);
        slots.set(slotOf(number), new Entry<>(number, value));
        size++;
        return value;
    }

    public @Nullable T get(int number) {
        Entry<T> entry = slots.get(slotOf(number));
        return entry != null && entry.number() == number ? entry.value() : null;
    }

    public void remove(int number) {
        slots.set(slotOf(number), null);
        size--;
    }

    public List<T> values() {
        return slots.stream().filter(Objects::nonNull).map(Entry::value).toList();
    }

    private int slotOf(int number) {
        return number & (slots.size() - 1);
    }

    // Numbers that differ modulo a size also differ modulo twice that size, so nothing collides.
    private void grow() {
        List<@Nullable Entry<T>> old = slots;
        slots = emptySlots(2 * old.size());
        for (Entry<T> entry : old) {
            if (entry != null) {
                slots.set(slotOf(entry.number()), entry);
            }
        }
    }

    private static <T> List<@Nullable Entry<T>> emptySlots(int count) {
        return new ArrayList<>(Collections.<@Nullable Entry<T>>nCopies(count, null));
    }
}
