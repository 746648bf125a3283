package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WindowDriver;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A memory window, which hands out the key for each of its binds. */
final class CheckedWindow implements MemoryWindow {
    private static final int TAG_MASK = 0xFF;
    private static final List<Access> REMOTE_RIGHTS =
            Stream.of(Access.values()).filter(Access::isRemote).toList();
    private static final List<Set<Access>> RIGHTS_BY_BITS = IntStream.range(0, 1 << REMOTE_RIGHTS.size())
            .mapToObj(CheckedWindow::rightsOf)
            .toList();

    final CheckedDomain domain;
    final Lifetime lifetime = new Lifetime("memory window");
    final WindowDriver driver;

    private int lastKey;
    private long boundAddress;
    private long boundLength = -1;
    private int boundKey;

    CheckedWindow(CheckedDomain domain) {
        this.domain = domain;
        this.driver = lifetime.create(domain.driver::createWindow, domain.lifetime);
        this.lastKey = driver.initialKey();
    }

    /** Returns an unmodifiable set of the same remote rights, without allocating. */
    static Set<Access> copyOfRights(Set<Access> rights) {
        int bits = 0;
        for (int bit = 0; bit < REMOTE_RIGHTS.size(); bit++) {
            bits |= rights.contains(REMOTE_RIGHTS.get(bit)) ? 1 << bit : 0;
        }
        return RIGHTS_BY_BITS.get(bits);
    }

    private static Set<Access> rightsOf(int bits) {
        return Access.setOf(REMOTE_RIGHTS.stream()
                .filter(right -> (bits >> REMOTE_RIGHTS.indexOf(right) & 1) != 0)
                .toList());
    }

    synchronized int nextKey() {
        lastKey = (lastKey & ~TAG_MASK) | ((lastKey + 1) & TAG_MASK);
        return lastKey;
    }

    synchronized void bindPosted(SendRequest bind) {
        boundAddress = bind.remoteAddress;
        boundLength = bind.boundLength;
        boundKey = bind.remoteKey;
    }

    @Override
    public synchronized RemoteRegion remote() {
        int key = remoteKey();
        return new RemoteRegion(boundAddress, boundLength, key);
    }

    @Override
    public synchronized int remoteKey() {
        lifetime.ensureOpen();
        if (boundLength < 0) {
            throw new IllegalStateException("the window has no key yet; post a SendBatch.bind first");
        }
        return boundKey;
    }

    @Override
    public void close() {
        lifetime.close(driver::close);
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
