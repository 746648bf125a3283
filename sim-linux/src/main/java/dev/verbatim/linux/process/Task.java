package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.O_NONBLOCK;

/** A thread under the filter. */
public final class Task {
    public final int id;
    public final Tracee process;

    Task(int id, Tracee process) {
        this.id = id;
        this.process = process;
    }

    public boolean isAsleep() {
        return ProcFiles.state(id) == 'S';
    }

    /** Returns what one of its descriptors is open on. */
    public String fileAt(int descriptor) {
        return ProcFiles.link("/proc/" + id + "/fd/" + descriptor);
    }

    public boolean isNonBlocking(int descriptor) {
        return ProcFiles.field(ProcFiles.read("/proc/" + id + "/fdinfo/" + descriptor), "flags")
                .filter(flags -> (Integer.parseInt(flags, 8) & O_NONBLOCK) != 0)
                .isPresent();
    }

    /** Returns whether a signal that it does not block waits for it, or for any thread of its process. */
    public boolean hasSignal(boolean ofProcess) {
        String status = ProcFiles.read("/proc/" + id + "/status");
        return (signals(status, ofProcess ? "ShdPnd" : "SigPnd") & ~signals(status, "SigBlk")) != 0;
    }

    private static long signals(String status, String key) {
        return Long.parseUnsignedLong(ProcFiles.field(status, key).orElse("0"), 16);
    }

    /** Returns whether all of a range is mapped, and may be read or written. */
    public boolean maps(long start, long end, boolean writable) {
        long covered = start;
        for (String line : ProcFiles.read("/proc/" + id + "/maps").lines().toList()) {
            int dash = line.indexOf('-');
            int space = line.indexOf(' ');
            long from = Long.parseUnsignedLong(line, 0, dash, 16);
            long to = Long.parseUnsignedLong(line, dash + 1, space, 16);
            if (from <= covered && covered < to && line.startsWith(writable ? "rw" : "r", space + 1)) {
                covered = to;
            }
        }
        return covered >= end;
    }
}
