package dev.verbatim.sim.render;

import dev.verbatim.sim.fabric.Transmission;
import dev.verbatim.sim.trace.TraceEvent;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** A trace as a pcap file: each packet as it left its sender, stamped with the virtual time. */
public final class PcapTrace {
    private static final int MAGIC_FOR_NANOSECONDS = 0xA1B2_3C4D;
    private static final int VERSION_2_4 = 0x0002_0004;
    private static final int SNAPSHOT_BYTES = 0xFFFF;
    private static final int LINK_TYPE_ETHERNET = 1;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private PcapTrace() {}

    public static void write(List<TraceEvent> events, OutputStream target) throws IOException {
        DataOutputStream out = new DataOutputStream(target);
        for (int word : new int[] {MAGIC_FOR_NANOSECONDS, VERSION_2_4, 0, 0, SNAPSHOT_BYTES, LINK_TYPE_ETHERNET}) {
            out.writeInt(word);
        }
        for (TraceEvent event : events) {
            if (event instanceof Transmission sent) {
                byte[] frame = RoceFrame.encode(sent);
                out.writeInt((int) (sent.nanos() / NANOS_PER_SECOND));
                out.writeInt((int) (sent.nanos() % NANOS_PER_SECOND));
                out.writeInt(frame.length);
                out.writeInt(frame.length);
                out.write(frame);
            }
        }
    }
}
