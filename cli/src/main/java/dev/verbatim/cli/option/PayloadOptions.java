package dev.verbatim.cli.option;

import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Units;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how much is sent. */
public final class PayloadOptions {
    private static final long DEFAULT_RUN_BYTES = 128L << 20;

    @Option(
            names = "--size",
            paramLabel = "BYTES",
            converter = Values.Size.class,
            description = "The length of each message, such as 4096, 4k or 4KiB. Default: 64.")
    private @Nullable Long size;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "Round trips, messages or rounds. The default shrinks as messages grow.")
    private @Nullable Integer count;

    public boolean hasSize() {
        return size != null;
    }

    public boolean hasCount() {
        return count != null;
    }

    public long size(EndpointConfig config) {
        long bytes = Objects.requireNonNullElse(size, 64L);
        long most = config.get(Setting.MAX_MESSAGE_BYTES);
        if (bytes > most) {
            throw new Misuse("Invalid value for option '--size': a message has at most " + Units.bytes((double) most)
                    + "; to raise that, add --set message.max=" + bytes);
        }
        return bytes;
    }

    /** Returns the count, or else the usual one, cut down so that a run moves about 128 MiB at most. */
    public int count(int usual, double bytesEach) {
        return count != null ? count : Math.clamp((long) (DEFAULT_RUN_BYTES / Math.max(1, bytesEach)), 1, usual);
    }
}
