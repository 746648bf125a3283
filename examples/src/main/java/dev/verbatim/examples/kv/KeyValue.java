package dev.verbatim.examples.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbatim.examples.Demo;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Verbs;

/** One client puts a value, and another reads it. */
public final class KeyValue {
    private KeyValue() {}

    public static void main(String... args) {
        try (Host host = Verbs.open();
                Listener listener = host.listen(Demo.address(host))) {
            Demo.run(() -> KeyValueServer.serve(host, listener), () -> {
                try (KeyValueClient writer = new KeyValueClient(host, listener.address());
                        KeyValueClient reader = new KeyValueClient(host, listener.address())) {
                    writer.put(7, "seven".getBytes(UTF_8));
                    for (long key : new long[] {7, 8}) {
                        IO.println(key + " is "
                                + reader.get(key)
                                        .map(value -> new String(value, UTF_8))
                                        .orElse("absent"));
                    }
                }
            });
        }
    }
}
