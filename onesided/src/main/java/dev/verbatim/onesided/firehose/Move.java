package dev.verbatim.onesided.firehose;

import dev.verbatim.onesided.control.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A request for a firehose.
 *
 * @param id the origin's name for the new firehose
 * @param offset the first byte needed; the target rounds to pages
 * @param givenUp the firehoses that the origin has forgotten
 * @param payload the bytes for the target to store at the offset before it answers
 */
record Move(long id, long window, long offset, int length, List<Long> givenUp, ByteBuffer payload) {
    byte[] toBytes() {
        ByteBuffer out =
                Wire.writer().putLong(id).putLong(window).putLong(offset).putInt(length);
        out.putChar((char) givenUp.size());
        givenUp.forEach(out::putLong);
        return Wire.finish(out.put(payload.duplicate()));
    }

    static Move read(ByteBuffer in) {
        long id = in.getLong();
        long window = in.getLong();
        long offset = in.getLong();
        int length = in.getInt();
        List<Long> givenUp = new ArrayList<>();
        for (int left = in.getChar(); left > 0; left--) {
            givenUp.add(in.getLong());
        }
        return new Move(id, window, offset, length, givenUp, in.slice());
    }
}
