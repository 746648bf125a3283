package dev.verbatim.examples.kv;

import static dev.verbatim.verbs.Access.REMOTE_READ;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EndpointGroup;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import java.lang.foreign.Arena;

/** Takes connections, and hands them to two workers in turn. */
final class KeyValueServer {
    private static final EndpointConfig CONFIG = EndpointConfig.defaults()
            .with(Setting.BUFFER_BYTES, 512)
            .with(Setting.RING_SLOT_BYTES, 256)
            .with(Setting.SHARED_RECEIVES_INITIAL, 32)
            .with(Setting.POOL_INITIAL, 64)
            .with(Setting.PIN_LIMIT, 4L << 20);

    private KeyValueServer() {}

    /** Serves until the thread is interrupted, and then throws {@code INTERRUPTED}. */
    static void serve(Host host, Listener listener) {
        try (Arena arena = host.openArena();
                EndpointGroup group = EndpointGroup.open(host, CONFIG)) {
            Table table = new Table(host, arena);
            ExposedMemory exposed = group.expose(table.memory(), REMOTE_READ);
            exposed.waive(Hazard.READ_TARGET_CHANGED);
            try (Worker first = new Worker(group, table, exposed.handle());
                    Worker second = new Worker(group, table, exposed.handle())) {
                while (true) {
                    first.adopt(requireNonNull(listener.await(Long.MAX_VALUE)));
                    second.adopt(requireNonNull(listener.await(Long.MAX_VALUE)));
                }
            }
        }
    }
}
