package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Access;
import java.util.Set;

/** What a key opens: a region or a window. */
abstract sealed class Grant permits SimRegion, SimWindow {
    final Protection domain;
    final int index;
    final ResourceTracker.Entry entry;

    int remoteKey;
    long address;
    long length;
    private int rightBits;

    Grant(Protection domain, int index, int tag, String what) {
        this.entry = domain.host.resources().openWithoutFail(what);
        this.domain = domain;
        this.index = index;
        this.remoteKey = index << Protection.TAG_BITS | tag;
    }

    final void setRights(Set<Access> rights) {
        rightBits = Rights.bitsOf(rights);
    }

    final boolean allows(Access right) {
        return Rights.include(rightBits, right);
    }

    final boolean covers(long start, long bytes) {
        long offset = start - address;
        return offset >= 0 && offset <= length && bytes <= length - offset;
    }

    final String describeOverrun(long start, long bytes) {
        return bytes + " bytes at offset " + (start - address) + " do not lie within the " + length + " bytes of";
    }
}
