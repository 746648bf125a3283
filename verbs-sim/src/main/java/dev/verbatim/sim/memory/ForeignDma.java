package dev.verbatim.sim.memory;

import dev.verbatim.sim.door.ForeignMemory;
import org.jspecify.annotations.Nullable;

/** A range in a process outside the JVM. That it has been freed shows only when it is touched. */
record ForeignDma(ForeignMemory scope, long realAddress, long length) implements Dma {
    @Override
    public Dma slice(long offset, long bytes) {
        return new ForeignDma(scope, realAddress + offset, bytes);
    }

    @Override
    public @Nullable Object array() {
        return null;
    }

    @Override
    public boolean isAlive() {
        return true;
    }

    @Override
    public boolean isDirect() {
        return false;
    }

    @Override
    public void copy(boolean toMemory, long offset, byte[] bytes, int position, int count) {
        assert offset >= 0 && offset + count <= length;
        if (toMemory) {
            scope.write(realAddress + offset, bytes, position, count);
        } else {
            scope.read(realAddress + offset, bytes, position, count);
        }
    }
}
