package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.VerbsException.Reason;
import java.util.List;

/** A pin budget and its model. */
final class Budget {
    final PinBudget real;

    private final long limit;
    private long reserved;
    private long peak;

    /** What the user has reserved beside the library. */
    private long own;

    Budget(long limit) {
        this.limit = limit;
        real = limit == Long.MAX_VALUE ? PinBudget.unlimited() : PinBudget.of(limit);
    }

    static long toAllocate(long bytes, int hcas) {
        return Math.ceilDiv(bytes, PinBudget.PAGE_BYTES) * PinBudget.PAGE_BYTES * hcas;
    }

    /** At worst, a range starts with the last byte of a page. */
    static long toRegister(long bytes, int hcas) {
        return toAllocate(bytes - 1, hcas) + toAllocate(1, hcas);
    }

    long available() {
        return limit - reserved;
    }

    /** Returns the outcome of an attempt to pin, which stays charged only if it succeeds. */
    Object pin(long charge, Call call) {
        if (charge > available()) {
            return Reason.PIN_LIMIT;
        }
        reserve(charge);
        Object outcome = call.nextAttempt();
        if (!outcome.equals(Call.ACCEPTED)) {
            unpin(charge);
        }
        return outcome;
    }

    void unpin(long charge) {
        reserved -= charge;
    }

    /** Gives back what the user has reserved, or else tries to reserve, often all that is left or a byte more. */
    void share(Generator generator) {
        if (own > 0) {
            giveBack();
            return;
        }
        long most = Math.min(available(), 1 << 20);
        long bytes = generator.pick(0L, most, most + 1, most / 2, most / 3);
        boolean fits = bytes <= available();
        expect("reserving " + bytes + " of " + available() + " bytes", real.tryReserve(bytes), fits);
        own = fits ? bytes : 0;
        reserve(own);
    }

    void giveBack() {
        real.release(own);
        unpin(own);
        own = 0;
    }

    void misuse() {
        expectThrows("a negative limit", IllegalArgumentException.class, () -> PinBudget.of(-1));
        expectThrows("a negative reservation", IllegalArgumentException.class, () -> real.tryReserve(-1));
        expectThrows("a negative release", IllegalArgumentException.class, () -> real.release(-1));
        expectThrows("too large a release", IllegalStateException.class, () -> real.release(reserved + 1));
        String text = reserved + (limit == Long.MAX_VALUE ? "" : " of " + limit) + " bytes reserved";
        expect("the budget's text", real.toString(), text);
    }

    void check() {
        expect(
                "the budget's limit, and its reserved, available and peak bytes",
                List.of(real.limitBytes(), real.reservedBytes(), real.availableBytes(), real.peakBytes()),
                List.of(limit, reserved, available(), peak));
    }

    private void reserve(long bytes) {
        reserved += bytes;
        peak = Math.max(peak, reserved);
    }
}
