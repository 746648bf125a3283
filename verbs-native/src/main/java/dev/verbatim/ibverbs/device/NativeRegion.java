package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Libc.EBUSY;
import static dev.verbatim.ibverbs.abi.Libc.EFAULT;
import static dev.verbatim.ibverbs.abi.Libc.EINVAL;
import static dev.verbatim.ibverbs.abi.Libc.ENOMEM;
import static dev.verbatim.ibverbs.abi.Libc.EOPNOTSUPP;
import static dev.verbatim.ibverbs.abi.Libc.EPERM;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs.Mr;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.PinLimit;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.provider.RegionDriver;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An {@code ibv_mr}. */
final class NativeRegion implements RegionDriver {
    /**
     * Every open region, with its memory. A device goes on writing even if the program drops the region and its host
     * without closing them, so the collector must not free an automatic arena before deregistration.
     */
    private static final Set<NativeRegion> PINNED = ConcurrentHashMap.newKeySet();

    final long pointer;
    final MemorySegment memory;
    private final long address;
    private final int localKey;
    private final int remoteKey;

    private NativeRegion(long pointer, MemorySegment memory) {
        this.pointer = pointer;
        this.memory = memory;
        this.address = memory.address();
        this.localKey = Mr.LKEY.get(pointer);
        this.remoteKey = Mr.RKEY.get(pointer);
    }

    static NativeRegion register(long domain, MemorySegment memory, int accessFlags) {
        long address = memory.address();
        Result registered = Ibv.REG_MR_IOVA2.call(domain, address, memory.byteSize(), address, accessFlags);
        if (registered.value() == 0) {
            throw refusal(memory.byteSize(), registered.errno(), PinLimit.current());
        }
        NativeRegion region = new NativeRegion(registered.value(), memory);
        PINNED.add(region);
        return region;
    }

    static VerbsException refusal(long bytes, int error, Optional<PinLimit> limit) {
        String action = "register " + bytes + " bytes";
        // The kernel answers EPERM when the limit is zero.
        if ((error == ENOMEM || error == EPERM) && limit.isPresent()) {
            return Failures.of(Reason.PIN_LIMIT, action, error, limit.get().toString());
        }
        if (error == EFAULT || error == EOPNOTSUPP) {
            return Failures.of(
                    Reason.BAD_MEMORY,
                    action,
                    error,
                    "the pages are unmapped, read-only, or part of a file that cannot be pinned;"
                            + " use anonymous memory or a file in /dev/shm");
        }
        return Failures.of(action, error);
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public int localKey() {
        return localKey;
    }

    @Override
    public int remoteKey() {
        return remoteKey;
    }

    @Override
    public void close() {
        String action = "close a memory region";
        Result result = Ibv.DEREG_MR.call(pointer);
        int error = result.error();
        // Soft-RoCE says EINVAL where other drivers say EBUSY.
        if (error == EBUSY || error == EINVAL) {
            throw Failures.of(Reason.BUSY, action, error, "a window is bound to it; invalidate or close that first");
        }
        Failures.checkDestroyed(action, result);
        PINNED.remove(this);
    }
}
