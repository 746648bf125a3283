package dev.verbatim.model.verbs;

import dev.verbatim.model.chain.End;
import dev.verbatim.verbs.Access;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the queue pairs of one side share: memory, regions, a window and a receive queue. */
final class ModelSide {
    /** One registration. A receive keeps those that it was posted with, which may end before it is used. */
    static final class Region {
        final Set<Access> rights;
        final boolean foreign;
        boolean live = true;

        Region(Set<Access> rights, boolean foreign) {
            this.rights = rights;
            this.foreign = foreign;
        }
    }

    record Window(End end, Buffer range, Set<Access> rights) {}

    record Receive(long id, List<Buffer> buffers, List<Region> regions) {}

    final ModelMemory memory;
    final Region[] regions = new Region[Buffer.SLOTS];
    final Deque<Receive> sharedReceives = new ArrayDeque<>();

    /** The window while it is bound. */
    @Nullable
    Window window;

    /** The slot that the window was bound to last, or -1 if it has never had a key. */
    int windowSlot = -1;

    ModelSide(byte[] contents) {
        memory = new ModelMemory(contents);
    }

    static boolean canRegister(Set<Access> rights) {
        return rights.contains(Access.LOCAL_WRITE) || !letsPeersWrite(rights);
    }

    private static boolean letsPeersWrite(Set<Access> rights) {
        return rights.contains(Access.REMOTE_WRITE) || rights.contains(Access.REMOTE_ATOMIC);
    }

    /** Returns whether the buffer's key is good for the right, whatever its range. Reading locally needs no right. */
    static boolean opens(Region region, Buffer buffer, @Nullable Access right) {
        return region.live && !region.foreign && !buffer.forged() && (right == null || region.rights.contains(right));
    }

    boolean opens(Buffer buffer, @Nullable Access right) {
        return opens(regions[buffer.slot()], buffer, right);
    }

    boolean allows(List<Buffer> buffers, @Nullable Access right) {
        return buffers.stream().allMatch(buffer -> opens(buffer, right) && !buffer.overruns());
    }

    boolean hasBadSource(Request request) {
        return !request.opcode().fetches() && !request.is(Request.Trait.INLINE) && !allows(request.buffers(), null);
    }

    boolean hasBadDestination(Request request) {
        return request.opcode().fetches() && !allows(request.buffers(), Access.LOCAL_WRITE);
    }

    boolean canBind(Buffer range, Set<Access> rights) {
        return opens(range, Access.BIND_WINDOW) && (opens(range, Access.LOCAL_WRITE) || !letsPeersWrite(rights));
    }

    boolean isBoundThrough(End end) {
        return window != null && window.end().equals(end);
    }

    boolean isBoundTo(int slot) {
        return window != null && window.range().slot() == slot;
    }
}
