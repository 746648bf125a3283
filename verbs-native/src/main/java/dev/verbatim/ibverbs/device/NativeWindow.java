package dev.verbatim.ibverbs.device;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.provider.WindowDriver;

/** An {@code ibv_mw} of type 2, with the address of the driver's function that frees it. */
record NativeWindow(long pointer, int initialKey, long deallocate) implements WindowDriver {
    @Override
    public void close() {
        Failures.checkDestroyed("close a memory window", Ibv.DEALLOC_MW.callAt(deallocate, pointer));
    }
}
