package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.provider.WorkRequest;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request being put together, with the regions behind its buffers, which are checked again when it is posted. */
class RequestBuilder {
    static final String DOMAIN = "protection domain";

    final CheckedDomain domain;

    private final WorkRequest request;
    private @Nullable CheckedRegion[] regions = new CheckedRegion[1];

    RequestBuilder(CheckedDomain domain, WorkRequest request) {
        this.domain = domain;
        this.request = request;
    }

    WorkRequest request() {
        return request;
    }

    final void begin(long id) {
        request.id = id;
        request.clearBuffers();
    }

    final CheckedRegion checkRange(MemoryRegion given, long offset, long length) {
        CheckedRegion region = Checks.ours(CheckedRegion.class, given, "region");
        Checks.sameOwner(region.domain, domain, region, DOMAIN);
        region.ensureUsable();
        Objects.checkFromIndexSize(offset, length, region.length);
        return region;
    }

    void addBuffer(MemoryRegion given, long offset, long length) {
        CheckedRegion region = checkRange(given, offset, length);
        add(region, region.address + offset, length, region.localKey);
    }

    void addRawBuffer(long address, long length, int localKey) {
        add(null, address, length, localKey);
    }

    // Empty buffers are left out, because some devices read a length of 0 as 2 GiB.
    final void add(@Nullable CheckedRegion region, long address, long length, int localKey) {
        if (length < 0 || length > Integer.MAX_VALUE - request.totalBytes()) {
            throw new IllegalArgumentException("the buffers of one request hold from 0 to " + Integer.MAX_VALUE
                    + " bytes, and cannot take " + length + " more; split the transfer");
        }
        if (length > 0) {
            int index = request.bufferCount();
            if (index == regions.length) {
                regions = Arrays.copyOf(regions, 2 * index);
            }
            regions[index] = region;
            request.addBuffer(address, (int) length, localKey);
        }
    }

    final @Nullable CheckedRegion regionOf(int buffer) {
        return regions[buffer];
    }

    final void checkBuffers(int mostEntries) {
        int count = request.bufferCount();
        if (count > mostEntries) {
            throw new IllegalArgumentException("too many scatter entries: request " + request.id + " has " + count
                    + " buffers, but its queue was created for " + mostEntries);
        }
        for (int buffer = 0; buffer < count; buffer++) {
            CheckedRegion region = regions[buffer];
            if (region != null) {
                region.ensureUsable();
            }
        }
    }
}
