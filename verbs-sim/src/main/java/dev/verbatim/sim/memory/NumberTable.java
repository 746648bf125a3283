package dev.verbatim.sim.memory;

import java.util.Arrays;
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

    private @Nullable Object[] values = new Object[8];
    private int[] numbers = new int[values.length];
    private int size;
    private int nextNumber;

    public NumberTable(int firstNumber) {
        this.nextNumber = Math.clamp(firstNumber, FIRST_NUMBER, LAST_NUMBER);
    }

    public int size() {
        return size;
    }

    public <V extends T> V add(IntFunction<V> factory) {
        if (2 * size >= values.length) {
            grow();
        }
        int number;
        do {
            number = nextNumber;
            nextNumber = number == LAST_NUMBER ? FIRST_NUMBER : number + 1;
        } while (values[slotOf(number)] != null);
        V value = factory.apply(number);
        put(number, value);
        size++;
        return value;
    }

    @SuppressWarnings("unchecked") // Only add stores values.
    public @Nullable T get(int number) {
        int slot = slotOf(number);
        return numbers[slot] == number ? (T) values[slot] : null;
    }

    public void remove(int number) {
        values[slotOf(number)] = null;
        size--;
    }

    @SuppressWarnings("unchecked") // Only add stores values.
    public List<T> values() {
        return (List<T>) Arrays.stream(values).filter(Objects::nonNull).toList();
    }

    private int slotOf(int number) {
        return number & (values.length - 1);
    }

    private void put(int number, Object value) {
        numbers[slotOf(number)] = number;
        values[slotOf(number)] = value;
    }

    // Numbers that differ modulo a size also differ modulo twice that size, so nothing collides.
    private void grow() {
        @Nullable Object[] oldValues = values;
        int[] oldNumbers = numbers;
        values = new Object[2 * oldValues.length];
        numbers = new int[values.length];
        for (int slot = 0; slot < oldValues.length; slot++) {
            Object value = oldValues[slot];
            if (value != null) {
                put(oldNumbers[slot], value);
            }
        }
    }
}
