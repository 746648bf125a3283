package dev.verbatim.fastpath.transport;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One owner's way onto an HCA: it creates the queue pairs of rails, and keeps what those share. */
public final class Hca {
    /** What a link's flap or a change of route may take, and so what a rail's retries should outlast. */
    public static final Duration OUTAGE = Duration.ofSeconds(3);

    private static final int MAX_IDLE_WINDOWS = 64;

    /** Its place among the HCAs that memory is registered on. */
    public final int index;

    public final Buffers buffers;
    final SendBatch batch;
    int inlineBytes;

    private final ProtectionDomain domain;
    private final Deque<MemoryWindow> idleWindows = new ArrayDeque<>(0);

    private boolean inlineProven;

    /** Creates the way onto one of a pool's HCAs, whose rails are to post up to {@code inlineBytes} inline. */
    public Hca(int index, ProtectionDomain domain, Buffers buffers, int inlineBytes) {
        this.index = index;
        this.domain = domain;
        this.buffers = buffers;
        this.batch = domain.newSendBatch(1);
        this.inlineBytes = inlineBytes;
    }

    /** Opens ports, or with none the default one, and returns a protection domain on each. */
    public static List<ProtectionDomain> openDomains(Host host, List<DevicePort> ports, Closer closer) {
        List<Device> devices = ports.isEmpty()
                ? List.of(closer.add(host.openDevice(), Device::close))
                : ports.stream()
                        .map(port -> closer.add(host.openDevice(port), Device::close))
                        .toList();
        return devices.stream()
                .map(device -> closer.add(device.createProtectionDomain(), ProtectionDomain::close))
                .toList();
    }

    public Device device() {
        return domain.device();
    }

    /** Returns as much of a queue's depth as the device allows. */
    public int depth(int wanted) {
        return Math.min(wanted, device().limits().queueDepth());
    }

    /** Returns an unbound window. */
    public MemoryWindow takeWindow() {
        return idleWindows.isEmpty() ? domain.createWindow() : idleWindows.remove();
    }

    /** Takes back a window that is unbound again. */
    public void releaseWindow(MemoryWindow window) {
        if (idleWindows.size() < MAX_IDLE_WINDOWS) {
            idleWindows.add(window);
        } else {
            window.close();
        }
    }

    /** Has a closer destroy the idle windows. */
    public void giveUpWindows(Closer closer) {
        idleWindows.forEach(window -> closer.add(window, MemoryWindow::close));
        idleWindows.clear();
    }

    /** Devices do not publish how much they take inline, so the first queue pair finds out. */
    QueuePair createQueuePair(QueuePairSpec spec) {
        for (int asked = inlineBytes; ; asked = asked < 64 ? 0 : asked / 2) {
            try {
                QueuePair queuePair = domain.createQueuePair(spec.inlineBytes(asked));
                inlineBytes = Math.min(asked, queuePair.capacity().inlineBytes());
                inlineProven = true;
                return queuePair;
            } catch (VerbsException | IllegalArgumentException refusal) {
                if (inlineProven || asked == 0) {
                    throw refusal;
                }
            }
        }
    }
}
