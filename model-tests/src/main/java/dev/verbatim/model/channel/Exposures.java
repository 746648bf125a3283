package dev.verbatim.model.channel;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Exposes memory for a model, whose settings may leave no room for that. */
public final class Exposures {
    private Exposures() {}

    /** Returns null if the limit on pinned memory leaves no room. */
    public static @Nullable ExposedMemory tryExpose(Endpoint endpoint, MemorySegment memory, Access... rights) {
        try {
            return endpoint.expose(memory, rights);
        } catch (VerbsException refusal) {
            if (refusal.reason() == VerbsException.Reason.PIN_LIMIT
                    && endpoint.config().get(Setting.PIN_LIMIT) > 0) {
                return null;
            }
            throw refusal;
        }
    }
}
