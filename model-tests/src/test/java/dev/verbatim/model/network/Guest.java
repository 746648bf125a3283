package dev.verbatim.model.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.smoke.Rig;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;

/** Changes to the guest's network and limits, undone in reverse on closing. */
final class Guest implements AutoCloseable {
    private final Deque<String> undo = new ArrayDeque<>();

    Guest() {
        assertThat(System.getenv("RXE_VM_GUEST"))
                .as("this changes the network, so it runs only under scripts/rxe-vm")
                .isNotNull();
    }

    /** Runs a shell script, which must succeed, and returns its output. */
    String run(String line) {
        try {
            Process process = new ProcessBuilder("sh", "-ec", line)
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", line, output)
                    .isZero();
            return output;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    void change(String line, String undoing) {
        run(line);
        undo.push(undoing);
    }

    /** Gives {@code rxe0} or {@code rxe1} more addresses, and waits until its port lists them. */
    void addAddresses(Host host, int device, String... withPrefixes) {
        try (Device opened = host.openDevice("rxe" + device)) {
            for (String withPrefix : withPrefixes) {
                String what = withPrefix + " dev rail" + device;
                change("ip address add " + what, "ip address delete " + what);
                InetAddress address = InetAddress.ofLiteral(withPrefix.substring(0, withPrefix.indexOf('/')));
                long deadline = host.deadlineAfter(Rig.PATIENCE);
                while (!opened.port().addresses().contains(address)) {
                    host.idle(deadline);
                }
            }
        }
    }

    @Override
    public void close() {
        if (!undo.isEmpty()) {
            run(String.join("\n", undo));
        }
    }
}
