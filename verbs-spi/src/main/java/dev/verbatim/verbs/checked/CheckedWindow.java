package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WindowDriver;

/** A memory window, which hands out the key for each of its binds. */
final class CheckedWindow implements MemoryWindow {
    private static final int TAG_MASK = 0xFF;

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
        lifetime.ensureOpen();
        if (boundLength < 0) {
            throw new IllegalStateException("the window has no key yet; post a SendBatch.bind first");
        }
        return new RemoteRegion(boundAddress, boundLength, boundKey);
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
