package seats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Gives each order the next free seat. */
public final class Server {
    private final Map<String, Integer> seats = new HashMap<>();
    private int taken;

    private int book(String order) {
        return seats.computeIfAbsent(order, _ -> ++taken);
    }

    /** Takes the address to listen at. */
    public void main(String... args) {
        try (Host host = Verbs.open();
                Endpoint endpoint = Endpoint.open(host, EndpointConfig.fromEnvironment())) {
            endpoint.listen(host.resolve(args[0]));
            EventHandler booking = EventHandler.replying(request -> {
                String order = new String(request.toByteArray(), UTF_8);
                int seat = book(order);
                host.note(() -> order + " gets seat " + seat);
                return MemorySegment.ofArray(new int[] {seat});
            });
            while (true) {
                endpoint.poll(booking, Duration.ofMinutes(1));
            }
        }
    }
}
