package dev.verbatim.model.verbs;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A completion, kept past its poll. What it does not define is zero or absent.
 *
 * @param id the request's
 * @param status how it ended
 * @param opcode if it succeeded
 * @param bytes of a receive, READ or atomic
 * @param immediate of a receive
 * @param invalidated whether a receive names an invalidated key
 */
record Report(
        long id,
        CompletionStatus status,
        @Nullable Opcode opcode,
        long bytes,
        OptionalInt immediate,
        boolean invalidated) {
    static Report failure(long id, CompletionStatus status) {
        return new Report(id, status, null, 0, OptionalInt.empty(), false);
    }

    static Report success(long id, Opcode opcode, long bytes) {
        return new Report(id, CompletionStatus.SUCCESS, opcode, bytes, OptionalInt.empty(), false);
    }

    static Report of(Completion completion) {
        if (!completion.succeeded()) {
            return failure(completion.id(), completion.status());
        }
        Opcode opcode = completion.opcode();
        return new Report(
                completion.id(),
                completion.status(),
                opcode,
                opcode.isReceive() || opcode.fetches() ? completion.byteCount() : 0,
                completion.hasImmediate() ? OptionalInt.of(completion.immediate()) : OptionalInt.empty(),
                completion.hasInvalidatedKey());
    }
}
