package dev.verbatim.examples;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What an example needs only because both its ends run in one process. */
public final class Demo {
    private Demo() {}

    /** Returns an address of the host's device, with port 0. Loopback would lead to no device. */
    public static InetSocketAddress address(Host host) {
        try (Device device = host.openDevice()) {
            return device.port().addresses().stream()
                    .filter(Inet4Address.class::isInstance)
                    .map(own -> new InetSocketAddress(own, 0))
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException(device.devicePort() + " has no IPv4 address"));
        }
    }

    /** Runs a server on a thread of its own, and interrupts it once the client has finished. */
    public static void run(Runnable server, Runnable client) {
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Future<?> serving = thread.submit(server);
            try {
                client.run();
            } finally {
                if (!serving.cancel(true) && serving.state() == Future.State.FAILED) {
                    System.getLogger(Demo.class.getName())
                            .log(System.Logger.Level.ERROR, "the server has failed", serving.exceptionNow());
                }
            }
        }
    }
}
