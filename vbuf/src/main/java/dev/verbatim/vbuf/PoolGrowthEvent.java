package dev.verbatim.vbuf;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Tells Flight Recorder that a pool has added a region, and how long that took. */
@Name("dev.verbatim.PoolGrowth")
@Label("Vbuf Pool Growth")
@Category("Verbatim")
final class PoolGrowthEvent extends Event {
    @Label("Regions")
    int regions;

    @Label("Bytes Added")
    @DataAmount
    long addedBytes;
}
