package dev.verbatim.vbuf;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HexFormat;
import java.util.Locale;

/** Formats memory as rows of offset, hexadecimal bytes and ASCII. */
final class HexDump {
    private static final int ROW_BYTES = 16;
    private static final HexFormat HEX = HexFormat.ofDelimiter(" ");

    private HexDump() {}

    static String of(MemorySegment memory) {
        StringBuilder text = new StringBuilder();
        for (long offset = 0; offset < memory.byteSize(); offset += ROW_BYTES) {
            byte[] row = memory.asSlice(offset, Math.min(ROW_BYTES, memory.byteSize() - offset))
                    .toArray(ValueLayout.JAVA_BYTE);
            text.append(String.format(Locale.ROOT, "%08x  %-47s  |", offset, HEX.formatHex(row)));
            for (byte value : row) {
                text.append(value >= ' ' && value <= '~' ? (char) value : '.');
            }
            text.append("|\n");
        }
        return text.toString();
    }
}
