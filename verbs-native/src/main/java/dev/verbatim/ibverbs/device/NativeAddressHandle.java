package dev.verbatim.ibverbs.device;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.provider.Driver;

/** An {@code ibv_ah}. */
record NativeAddressHandle(long pointer) implements Driver {
    @Override
    public void close() {
        Failures.checkDestroyed("close an address handle", Ibv.DESTROY_AH.call(pointer));
    }
}
