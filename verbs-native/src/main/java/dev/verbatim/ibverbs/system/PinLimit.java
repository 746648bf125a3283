package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Libc.RLIMIT_MEMLOCK;

import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.LibcStructs.Rlimit;
import java.lang.foreign.Arena;
import java.util.Optional;

/** A finite RLIMIT_MEMLOCK, which Linux reports only as a lack of memory. Its text gives the value and the cure. */
public record PinLimit(long bytes) {
    /** Returns this process's limit, or nothing if it has none. */
    public static Optional<PinLimit> current() {
        try (Arena arena = Arena.ofConfined()) {
            long limit = Rlimit.STRUCT.allocate(arena);
            boolean known = Libc.GETRLIMIT.call(RLIMIT_MEMLOCK, limit).value() == 0;
            long bytes = Rlimit.CURRENT.get(limit);
            // RLIM_INFINITY has every bit set.
            return known && bytes >= 0 ? Optional.of(new PinLimit(bytes)) : Optional.empty();
        }
    }

    @Override
    public String toString() {
        return "RLIMIT_MEMLOCK is " + bytes / 1024 + " KiB; raise it with ulimit -l, LimitMEMLOCK=infinity (systemd)"
                + " or --ulimit memlock=-1 (Docker)";
    }
}
