package dev.verbatim.examples.log;

import dev.verbatim.examples.log.Storage.Entry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A message between replicas.
 *
 * @param index in a request, the place of the entry whose term is {@code indexTerm}; in an answer to an append, the last entry that
 *     matches or might
 */
record Rpc(Kind kind, int from, long term, int index, long indexTerm, int committed, List<Entry> entries) {
    enum Kind {
        ASK_FOR_VOTE,
        VOTE,
        APPEND,
        APPENDED,
        REFUSED
    }

    @SuppressWarnings("EnumOrdinal") // All replicas run one build.
    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(32 + 16 * entries.size());
        out.putInt(kind.ordinal())
                .putInt(from)
                .putLong(term)
                .putInt(index)
                .putLong(indexTerm)
                .putInt(committed);
        entries.forEach(entry -> out.putLong(entry.term()).putLong(entry.value()));
        return out.array();
    }

    @SuppressWarnings("EnumOrdinal")
    static Rpc decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        List<Entry> entries = new ArrayList<>();
        Rpc rpc = new Rpc(
                Kind.values()[in.getInt()], in.getInt(), in.getLong(), in.getInt(), in.getLong(), in.getInt(), entries);
        while (in.hasRemaining()) {
            entries.add(new Entry(in.getLong(), in.getLong()));
        }
        return rpc;
    }
}
