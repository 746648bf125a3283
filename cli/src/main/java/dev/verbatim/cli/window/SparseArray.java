package dev.verbatim.cli.window;

import java.util.HashMap;
import java.util.Map;

/** A plain array of bytes, all 0 at first, that takes memory only where it has been written. */
final class SparseArray {
    private static final int CHUNK_BYTES = 4096;

    private final Map<Long, byte[]> chunks = new HashMap<>();

    void write(long offset, byte[] bytes) {
        for (int done = 0, step; done < bytes.length; done += step) {
            int within = (int) ((offset + done) % CHUNK_BYTES);
            step = Math.min(bytes.length - done, CHUNK_BYTES - within);
            byte[] chunk = chunks.computeIfAbsent((offset + done) / CHUNK_BYTES, _ -> new byte[CHUNK_BYTES]);
            System.arraycopy(bytes, done, chunk, within, step);
        }
    }

    byte[] read(long offset, int length) {
        byte[] bytes = new byte[length];
        for (int done = 0, step; done < length; done += step) {
            int within = (int) ((offset + done) % CHUNK_BYTES);
            step = Math.min(length - done, CHUNK_BYTES - within);
            byte[] chunk = chunks.get((offset + done) / CHUNK_BYTES);
            if (chunk != null) {
                System.arraycopy(chunk, within, bytes, done, step);
            }
        }
        return bytes;
    }
}
