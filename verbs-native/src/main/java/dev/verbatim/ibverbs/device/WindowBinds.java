package dev.verbatim.ibverbs.device;

import dev.verbatim.ibverbs.abi.Structs.Mw;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.provider.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code ibv_mw.rkey} current. A driver reads a window's present key from there while it takes a bind, and
 * leaves it to the caller to store the new one.
 */
final class WindowBinds {
    private WindowBinds() {}

    /** Returns how many requests can go in one call: all up to a second bind of one window, which needs the first's key. */
    static int lengthWithoutRebind(SendRequest[] requests, int first, int count) {
        for (int later = first + 1; later < first + count; later++) {
            NativeWindow window = windowBoundBy(requests[later]);
            for (int earlier = first; window != null && earlier < later; earlier++) {
                if (window.equals(windowBoundBy(requests[earlier]))) {
                    return later - first;
                }
            }
        }
        return count;
    }

    /** Stores the new keys of the binds among requests that the driver has taken. */
    static void recordKeys(SendRequest[] requests, int first, int count) {
        for (int index = first; index < first + count; index++) {
            NativeWindow window = windowBoundBy(requests[index]);
            if (window != null) {
                Mw.RKEY.set(window.pointer(), requests[index].remoteKey);
            }
        }
    }

    private static @Nullable NativeWindow windowBoundBy(SendRequest request) {
        return request.opcode == Opcode.BIND_WINDOW ? (NativeWindow) request.window : null;
    }
}
