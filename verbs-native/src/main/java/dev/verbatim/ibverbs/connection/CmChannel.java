package dev.verbatim.ibverbs.connection;

import static dev.verbatim.ibverbs.abi.Libc.EMFILE;
import static dev.verbatim.ibverbs.abi.Libc.ENFILE;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.CmStructs.EventChannel;
import dev.verbatim.ibverbs.abi.Library;
import dev.verbatim.ibverbs.abi.Rdma;
import dev.verbatim.ibverbs.device.DeviceList;
import dev.verbatim.ibverbs.system.EventDescriptor;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.KernelFiles;
import dev.verbatim.verbs.VerbsException;
import java.util.concurrent.atomic.AtomicInteger;

/** An {@code rdma_event_channel}. It lasts until each of its identifiers has let go, which they may do on any thread. */
final class CmChannel {
    final long pointer;
    final EventDescriptor descriptor;
    private final AtomicInteger holders = new AtomicInteger(1);

    private CmChannel(long pointer) {
        this.pointer = pointer;
        this.descriptor = new EventDescriptor(EventChannel.FD.get(pointer));
    }

    static CmChannel open() {
        Failures.requireLoaded(Library.RDMACM);
        Result opened = Rdma.CREATE_EVENT_CHANNEL.call();
        if (opened.value() == 0) {
            throw explain(opened.errno());
        }
        try {
            return new CmChannel(opened.value());
        } catch (RuntimeException failure) {
            Rdma.DESTROY_EVENT_CHANNEL.call(opened.value());
            throw failure;
        }
    }

    private static VerbsException explain(int error) {
        VerbsException plain = Failures.of("open the connection manager", error);
        if (error == EMFILE || error == ENFILE) {
            // Looking further takes descriptors too, and would find no device.
            return plain;
        }
        // A machine with no device at all deserves that explanation first.
        try (DeviceList devices = DeviceList.query()) {
            var _ = devices.names();
        }
        return KernelFiles.SYSTEM.checkNode("rdma_cm", "rdma_ucm").orElse(plain);
    }

    CmChannel hold() {
        holders.incrementAndGet();
        return this;
    }

    void release() {
        if (holders.decrementAndGet() == 0) {
            Rdma.DESTROY_EVENT_CHANNEL.call(pointer);
            descriptor.release();
        }
    }
}
