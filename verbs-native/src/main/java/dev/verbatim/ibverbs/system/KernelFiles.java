package dev.verbatim.ibverbs.system;

import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * What /sys, /proc and /dev say about RDMA devices. A container may hide any of it, so a missing file is no error.
 *
 * @param root the folder that holds those three
 */
public record KernelFiles(Path root) {
    public static final KernelFiles SYSTEM = new KernelFiles(Path.of("/"));

    private static final String NODES = "dev/infiniband";

    public String hostName() {
        return read(root.resolve("proc/sys/kernel/hostname")).orElse("localhost");
    }

    /** Returns the NUMA node that a device is attached to; the kernel writes -1 if it does not know. */
    public OptionalInt numaNode(String device) {
        return read(hardware(device).resolve("numa_node"))
                .filter(text -> text.matches("\\d{1,9}"))
                .map(text -> OptionalInt.of(Integer.parseInt(text)))
                .orElse(OptionalInt.empty());
    }

    /** Returns the network interfaces on a port, which on InfiniBand are those of IPoIB. */
    public List<String> interfaces(String device, int port) {
        Path all = hardware(device).resolve("net");
        Optional<String> wanted = Optional.of(Integer.toString(port - 1));
        return list(all).stream()
                .filter(name -> read(all.resolve(name).resolve("dev_port")).equals(wanted))
                .toList();
    }

    /** Says why libibverbs lists no device, and what to do. */
    public String explainNoDevices() {
        List<String> known = list(root.resolve("sys/class/infiniband"));
        if (known.isEmpty()) {
            return "this machine has no RDMA device; load the driver of its HCA, or add a software device with"
                    + " 'rdma link add rxe0 type rxe netdev INTERFACE'";
        }
        String cure = list(root.resolve(NODES)).isEmpty()
                ? missingNode("", "ib_uverbs")
                : "libibverbs has no driver for any; install ibverbs-providers (Debian, Ubuntu) or the maker's package";
        return "the kernel knows " + known + ", but " + cure;
    }

    /**
     * Returns the failure that a node in /dev/infiniband is sure to cause, if it is absent or forbidden. The libraries
     * do not preserve the error number in these cases.
     */
    public Optional<VerbsException> checkNode(String node, String kernelModule) {
        Path file = root.resolve(NODES).resolve(node);
        if (Files.notExists(file)) {
            return Optional.of(new VerbsException(Reason.NOT_FOUND, missingNode(node, kernelModule)));
        }
        if (!Files.isReadable(file) || !Files.isWritable(file)) {
            return Optional.of(new VerbsException(
                    Reason.BUSY,
                    "this user may not read and write " + file + "; join the group that owns it,"
                            + " or install the udev rules of rdma-core"));
        }
        return Optional.empty();
    }

    private String missingNode(String node, String kernelModule) {
        return root.resolve(NODES).resolve(node) + " is missing; run 'modprobe " + kernelModule
                + "', or give the container --device /dev/infiniband";
    }

    private Path hardware(String device) {
        return root.resolve("sys/class/infiniband").resolve(device).resolve("device");
    }

    private static Optional<String> read(Path file) {
        try {
            return Optional.of(Files.readString(file).strip());
        } catch (IOException hidden) {
            return Optional.empty();
        }
    }

    private static List<String> list(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        } catch (IOException hidden) {
            return List.of();
        }
    }
}
