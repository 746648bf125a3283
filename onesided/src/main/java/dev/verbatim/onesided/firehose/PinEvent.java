package dev.verbatim.onesided.firehose;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Tells Flight Recorder that a region was pinned or unpinned, and how long that took. */
@Name("dev.verbatim.FirehosePin")
@Label("Firehose Pin or Unpin")
@Category("Verbatim")
final class PinEvent extends Event {
    @Label("Pinned")
    boolean pinned;

    @Label("Window")
    long window;

    @Label("Offset")
    long offset;

    @Label("Length")
    @DataAmount
    long length;

    void finish(Region region, boolean isPin) {
        pinned = isPin;
        window = region.block.window();
        offset = region.start;
        length = region.end - region.start;
        commit();
    }
}
