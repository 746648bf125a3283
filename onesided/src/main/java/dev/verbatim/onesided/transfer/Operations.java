package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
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

    private static final int MAX_LISTED = 8;

    private final Inspector inspector;
    private final @Nullable Loans loans;
    private final Operation[] table;
    private final int[] freePlaces;
    private final List<Operation> failed = new ArrayList<>();
    private int freeCount;
    private long lastSerial;

    Operations(Host host, int capacity) {
        inspector = Inspector.of(host);
        loans = host.checksHazards() ? new Loans(inspector, capacity) : null;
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

    /** Shows an operation that has been filled in to the trace and the hazard checks. */
    void announce(Operation operation) {
        operation.site = inspector.callSite();
        if (inspector.isTracing()) {
            inspector.trace("start of " + operation);
        }
        if (loans != null && operation.length > 0) {
            operation.loan = loans.begin(operation);
        }
    }

    void end(Operation operation) {
        if (inspector.isTracing()) {
            inspector.trace((operation.failure == null ? "end of " : "failure of ") + operation);
        }
        if (operation.loan != null) {
            requireNonNull(loans).operationEnded(operation.loan, operation.failure == null);
            operation.loan = null;
        }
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
            if (loans != null) {
                loans.giveBack(handle);
            }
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

    /** Ends the hazard checks on the operations that are over on a rank, or on {@link Transfers#ALL}. */
    void giveBackAll(int rank, boolean check) {
        if (loans != null) {
            loans.giveBackAll(rank, check);
        }
    }

    /** Lists the running operations on a rank, or on {@link Transfers#ALL}, each after a line break. */
    String describe(int rank) {
        List<Operation> running = Arrays.stream(table)
                .filter(operation -> operation.unfinished > 0
                        && (rank == Transfers.ALL || operation.target().rank() == rank))
                .sorted(BY_AGE)
                .toList();
        return running.stream()
                        .limit(MAX_LISTED)
                        .map(operation -> "\n  pending: " + operation + Operation.started(operation.site))
                        .collect(Collectors.joining())
                + (running.size() > MAX_LISTED ? "\n  and " + (running.size() - MAX_LISTED) + " more" : "");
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
