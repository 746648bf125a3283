package dev.verbatim.fastpath;

import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PathSettings;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;

/** The fields of {@link PathSettings} that can be set by name. */
enum PathSetting {
    GID,
    MTU,
    TRAFFIC_CLASS,
    SERVICE_LEVEL,
    HOP_LIMIT,
    PARTITION_INDEX,
    ACK_TIMEOUT,
    RETRY_COUNT,
    RNR_DELAY,
    READ_DEPTH;

    private static final String PREFIX = "verbatim.path.";

    static Stream<String> names() {
        return Arrays.stream(values())
                .map(setting -> PREFIX + setting.name().toLowerCase(Locale.ROOT).replace('_', '.'));
    }

    static PathSetting named(String name) {
        return valueOf(name.substring(PREFIX.length()).toUpperCase(Locale.ROOT).replace('.', '_'));
    }

    PathSettings apply(PathSettings path, String text) {
        return switch (this) {
            case GID -> path.gid(GidSelector.parse(text));
            case MTU -> path.maxMtu(Mtu.ofBytes(Math.clamp(Spellings.bytes(text), 0, Integer.MAX_VALUE)));
            case TRAFFIC_CLASS -> path.trafficClass(Spellings.count(text));
            case SERVICE_LEVEL -> path.serviceLevel(Spellings.count(text));
            case HOP_LIMIT -> path.hopLimit(Spellings.count(text));
            case PARTITION_INDEX -> path.partitionIndex(Spellings.count(text));
            case ACK_TIMEOUT -> path.ackTimeout(Spellings.duration(text));
            case RETRY_COUNT -> path.retryCount(Spellings.count(text));
            case RNR_DELAY -> path.rnrDelay(Spellings.duration(text));
            case READ_DEPTH -> path.readDepth(Spellings.count(text));
        };
    }
}
