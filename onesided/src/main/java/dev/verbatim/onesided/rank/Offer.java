package dev.verbatim.onesided.rank;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.onesided.device.Settings;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a rank tells another about its part of a new window.
 *
 * @param quotaBytes the other rank's share of the firehose budget
 * @param file the number of the file that can be mapped, if any
 * @param keys null unless it is wholly pinned
 */
record Offer(
        long bytes,
        boolean writable,
        boolean hasAtomics,
        long quotaBytes,
        long file,
        @Nullable RemoteMemory keys) {
    private static final int WRITABLE = 1;
    private static final int ATOMICS = 2;

    void write(ByteBuffer out) {
        out.putLong(bytes).putInt((writable ? WRITABLE : 0) | (hasAtomics ? ATOMICS : 0));
        Wire.putBytes(out.putLong(quotaBytes).putLong(file), keys == null ? new byte[0] : keys.toBytes());
    }

    static Offer read(ByteBuffer in, Settings settings) {
        long bytes = in.getLong();
        int flags = in.getInt();
        long quota = in.getLong();
        long file = in.getLong();
        byte[] handle = Wire.getBytes(in);
        RemoteMemory keys = handle.length == 0 ? null : RemoteMemory.fromBytes(handle);
        boolean reachable = keys == null
                ? bytes == 0 || quota >= settings.regionCharge()
                : keys.length() == bytes && keys.regions().size() == settings.hcas();
        Wire.require(
                bytes >= 0 && bytes <= WindowState.MAX_BYTES && reachable,
                "it offered a window that cannot be reached");
        return new Offer(bytes, (flags & WRITABLE) != 0, (flags & ATOMICS) != 0, quota, file, keys);
    }
}
