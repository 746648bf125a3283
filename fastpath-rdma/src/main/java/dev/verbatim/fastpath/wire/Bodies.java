package dev.verbatim.fastpath.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;

/** Reads and writes the bodies of one endpoint's requests and control packets. A result is good until the next call. */
public final class Bodies {
    private final byte[] bytes = new byte[Fields.MAX_BODY_BYTES];
    private final ByteBuffer buffer = Wire.wrap(bytes);
    private final ReusedControls arrivedControls = new ReusedControls();
    private final Rts arrivedRequest = new Rts();

    /** Reads the body of a packet that has {@code length} bytes in all. */
    public Control readControl(MemorySegment packet, int length) {
        return Fields.decode(load(packet, length), arrivedControls, ControlCodec::read);
    }

    /** Reads the body of a packet that has {@code length} bytes in all. */
    public Rts readRequest(MemorySegment packet, int length) {
        return Fields.decode(load(packet, length), arrivedRequest, Rts::read);
    }

    /** Puts a body at the start of {@link #written()}, and returns its length. */
    public int write(Control control) {
        ControlCodec.write(control, buffer.clear());
        return buffer.position();
    }

    /** Puts a body at the start of {@link #written()}, and returns its length. */
    public int write(Rts request) {
        request.write(buffer.clear());
        return buffer.position();
    }

    public byte[] written() {
        return bytes;
    }

    private ByteBuffer load(MemorySegment packet, int length) {
        int bodyBytes = length - Header.BYTES;
        Wire.require(bodyBytes <= bytes.length, "a packet with bytes left over");
        MemorySegment.copy(packet, ValueLayout.JAVA_BYTE, Header.BYTES, bytes, 0, bodyBytes);
        return buffer.clear().limit(bodyBytes);
    }
}
