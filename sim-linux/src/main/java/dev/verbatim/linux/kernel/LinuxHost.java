package dev.verbatim.linux.kernel;

import static dev.verbatim.linux.abi.Linux.AT_FDCWD;
import static dev.verbatim.linux.abi.Linux.EACCES;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOENT;
import static dev.verbatim.linux.abi.Linux.O_ACCMODE;
import static dev.verbatim.linux.abi.Linux.O_CLOEXEC;
import static dev.verbatim.linux.abi.Linux.O_CREAT;
import static dev.verbatim.linux.abi.Linux.O_NONBLOCK;
import static dev.verbatim.linux.abi.Linux.O_RDONLY;
import static dev.verbatim.linux.abi.Linux.O_TRUNC;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.verbatim.linux.abi.LinuxStructs.Stat;
import dev.verbatim.linux.abi.LinuxStructs.Statx;
import dev.verbatim.linux.abi.Syscall;
import dev.verbatim.linux.cm.Aliases;
import dev.verbatim.linux.cm.CmFile;
import dev.verbatim.linux.cm.CmHost;
import dev.verbatim.linux.file.DeviceFile;
import dev.verbatim.linux.file.OpenFiles;
import dev.verbatim.linux.file.Pipe;
import dev.verbatim.linux.process.Call;
import dev.verbatim.linux.process.Filter;
import dev.verbatim.linux.process.Poller;
import dev.verbatim.linux.process.Tracee;
import dev.verbatim.linux.time.Pacer;
import dev.verbatim.linux.uverbs.UverbsFile;
import dev.verbatim.sim.door.Door;
import dev.verbatim.sim.door.HostProcess;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/** One simulated host's /sys and /dev. It answers the calls that name a file, and leaves others' files to the kernel. */
final class LinuxHost {
    private static final int LINK_BYTES = 256;
    private static final int QUEUES_DESCRIBED = 8;

    final Door door;
    final OpenFiles files;

    private final Sysfs sysfs;
    private final CmHost connections;
    private final Pacer pacer;
    private final Map<Tracee, HostProcess> processes = new WeakHashMap<>();

    LinuxHost(Door door, Sysfs sysfs, Poller poller, Aliases aliases, Pacer pacer) {
        this.door = door;
        this.sysfs = sysfs;
        this.pacer = pacer;
        this.files = new OpenFiles(poller, door.newSelector());
        this.connections = new CmHost(door, files, aliases);
    }

    List<String> describeQueues() {
        return processes.values().stream()
                .flatMap(HostProcess::describeQueues)
                .sorted()
                .limit(QUEUES_DESCRIBED)
                .toList();
    }

    void serve(Call call) {
        // The older calls lack the descriptor in front of the path.
        int first = call.syscall == Syscall.FSTAT || Filter.BY_PATH.contains(call.syscall) ? 0 : 1;
        String path = call.syscall == Syscall.FSTAT
                ? ""
                : call.readPath(call.argument(first)).orElse("/");
        Optional<String> claimed = Sysfs.claim(path);
        long second = call.argument(first + 1);
        if (path.isEmpty()
                && isStat(call)
                && files.at(call.thread, (int) call.argument(0)) instanceof DeviceFile device) {
            stat(call, second, "/dev/null", device.deviceNumber());
        } else if (claimed.isEmpty()) {
            call.pass();
        } else if (isStat(call)) {
            Optional<Sysfs.Node> node = sysfs.nodeAt(claimed.get());
            String target = node.isPresent() ? "/dev/null" : sysfs.locate(claimed.get());
            stat(call, second, target, node.map(Sysfs.Node::number).orElse(0L));
        } else {
            switch (call.syscall) {
                case OPEN, OPENAT -> open(call, claimed.get(), (int) second);
                case OPENAT2 ->
                    open(call, claimed.get(), call.read(second, Integer.BYTES).get(JAVA_INT_UNALIGNED, 0));
                // There are no links, so this says only whether the file exists.
                case READLINK, READLINKAT ->
                    call.answer(
                            Syscall.READLINKAT.call(
                                                    AT_FDCWD,
                                                    sysfs.locate(claimed.get()),
                                                    MemorySegment.ofArray(new byte[LINK_BYTES]),
                                                    LINK_BYTES)
                                            == -EINVAL
                                    ? -EINVAL
                                    : -ENOENT);
                default -> call.answer(Syscall.FACCESSAT.call(AT_FDCWD, sysfs.locate(claimed.get()), second));
            }
        }
    }

    private static boolean isStat(Call call) {
        return switch (call.syscall) {
            case STAT, LSTAT, FSTAT, NEWFSTATAT, STATX -> true;
            default -> false;
        };
    }

    /** Answers with what the kernel says of another file, but for the device's number. */
    private static void stat(Call call, long buffer, String target, long deviceNumber) {
        if (call.syscall == Syscall.STATX) {
            MemorySegment status = Statx.STRUCT.create();
            Syscall.STATX.check(AT_FDCWD, target, 0, call.argument(3), status);
            Statx.RDEV_MAJOR.set(status, deviceNumber >> Byte.SIZE);
            Statx.RDEV_MINOR.set(status, deviceNumber & 0xFF);
            call.write(call.argument(4), status);
        } else {
            MemorySegment status = Stat.STRUCT.create();
            Syscall.NEWFSTATAT.check(AT_FDCWD, target, status, 0);
            Stat.RDEV.set(status, deviceNumber);
            call.write(buffer, status);
        }
        call.answer(0);
    }

    private void open(Call call, String claimed, int flags) {
        boolean closeOnExec = (flags & O_CLOEXEC) != 0;
        Optional<Sysfs.Node> node = sysfs.nodeAt(claimed);
        if (node.isPresent()) {
            var _ = call.thread.process.name();
            DeviceFile file =
                    files.openDevice(call, closeOnExec, pipe -> create(pipe, node.get(), call.thread.process));
            call.answer(file.pipe().given);
        } else if ((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY) {
            call.answer(-EACCES);
        } else {
            int descriptor = Syscall.OPENAT.check(AT_FDCWD, sysfs.locate(claimed), flags | O_NONBLOCK | O_CLOEXEC);
            try {
                call.answer(call.install(descriptor, -1, closeOnExec));
            } finally {
                Syscall.CLOSE.call(descriptor);
            }
        }
    }

    private DeviceFile create(Pipe pipe, Sysfs.Node node, Tracee opener) {
        if (node.index() < 0) {
            return new CmFile(pipe, node.number(), connections);
        }
        HostProcess process = processes.computeIfAbsent(opener, _ -> door.newProcess());
        return new UverbsFile(pipe, node.number(), door.devices().get(node.index()), process, files, pacer);
    }
}
