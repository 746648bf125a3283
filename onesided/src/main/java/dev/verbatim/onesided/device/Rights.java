package dev.verbatim.onesided.device;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;

/** The rights with which windows are registered. */
public final class Rights {
    private static final Set<Access> READ_ONLY = Access.setOf(Access.REMOTE_READ);
    private static final Set<Access> WRITABLE =
            Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE);
    private static final Set<Access> WITH_ATOMICS =
            Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);

    private Rights() {}

    public static Set<Access> forWindow(MemorySegment memory, List<ProtectionDomain> domains) {
        return memory.isReadOnly() ? READ_ONLY : forWritableWindow(domains);
    }

    public static Set<Access> forWritableWindow(List<ProtectionDomain> domains) {
        return includeAtomics(domains) ? WITH_ATOMICS : WRITABLE;
    }

    public static boolean includeAtomics(List<ProtectionDomain> domains) {
        return domains.stream().allMatch(domain -> domain.device().supports(Capability.ATOMICS));
    }

    /** Returns what a peer needs to reach pinned memory. */
    public static RemoteMemory handleOf(PinnedMemory memory) {
        return new RemoteMemory(
                memory.remotes(),
                Access.setOf(memory.region(0).rights().stream()
                        .filter(Access::isRemote)
                        .toList()));
    }
}
