package dev.verbatim.onesided.collective;

import dev.verbatim.onesided.control.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What one rank tells another in a collective call.
 *
 * @param call the call and the arguments that must be equal, in words
 * @param failure why the rank could not do its part
 */
record Contribution(String call, @Nullable RuntimeException failure, ByteBuffer value) {
    byte[] toBytes() {
        return Wire.finish(
                Wire.putFailure(Wire.putText(Wire.writer(), call), failure).put(value.duplicate()));
    }

    static Contribution read(ByteBuffer in) {
        return new Contribution(
                Wire.getText(in), Wire.getFailure(in), in.slice().order(in.order()));
    }
}
