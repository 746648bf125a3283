package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The operations that have not been reported as ended, in a table of fixed size. A handle is a serial number and a place in
 * that table, so one that no longer matches belongs to an operation that is over. A failed operation keeps its place until
 * its failure has been thrown.
 */
final class Operations {
    private static final int PLACE_BITS = 16;
    private static final Comparator<Operation> BY_AGE = Comparator.comparingLong(operation -> operation.handle);

    private final Operation[] table;
    private final int[] freePlaces;
    private final List<Operation> failed = new ArrayList<>();
    private int freeCount;
    private long lastSerial;

    Operations(int capacity) {
        table = new Operation[capacity];
        Arrays.setAll(table, _ -> new Operation());
        freePlaces = IntStream.range(0, capacity).toArray();
        freeCount = capacity;
    }

    boolean hasRoom() {
        return freeCount > 0;
    }

    int running() {
        return table.length - freeCount - failed.size();
    }

    Operation take() {
        int place = freePlaces[--freeCount];
        table[place].handle = ++lastSerial << PLACE_BITS | place;
        return table[place];
    }

    void end(Operation operation) {
        operation.local = MemorySegment.NULL;
        if (operation.failure == null) {
            free(operation);
        } else {
            // In program order, which they do not always end in.
            failed.add(-Collections.binarySearch(failed, operation, BY_AGE) - 1, operation);
        }
    }

    /** Returns the operation if it is running. If it has failed, throws the failure and forgets it. */
    @Nullable
    Operation find(long handle) {
        long serial = handle >>> PLACE_BITS;
        if (serial == 0 || serial > lastSerial || placeOf(handle) >= table.length) {
            throw new IllegalArgumentException(handle + " is not the handle of an operation that this rank started");
        }
        Operation operation = table[placeOf(handle)];
        if (operation.handle != handle) {
            return null;
        }
        if (operation.unfinished == 0) {
            failed.remove(operation);
            throw report(operation);
        }
        return operation;
    }

    /** Throws the first unreported failure at a rank, or at any if that is negative, with the others suppressed. */
    void throwFailures(int rank) {
        RuntimeException first = null;
        for (int index = 0; index < failed.size(); ) {
            if (rank >= 0 && failed.get(index).target().rank() != rank) {
                index++;
            } else if (first == null) {
                first = report(failed.remove(index));
            } else {
                first.addSuppressed(report(failed.remove(index)));
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private RuntimeException report(Operation operation) {
        RuntimeException cause = requireNonNull(operation.failure);
        String message = operation + " failed: " + cause.getMessage();
        free(operation);
        return cause instanceof VerbsException known
                ? new VerbsException(known.reason(), message, cause)
                : new IllegalStateException(message, cause);
    }

    private void free(Operation operation) {
        freePlaces[freeCount++] = placeOf(operation.handle);
        operation.handle = 0;
    }

    private static int placeOf(long handle) {
        return (int) handle & ((1 << PLACE_BITS) - 1);
    }
}
