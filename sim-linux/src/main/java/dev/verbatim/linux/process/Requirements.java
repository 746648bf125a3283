package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.EBUSY;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOSYS;

import dev.verbatim.linux.abi.Libc;
import dev.verbatim.linux.abi.Syscall;
import dev.verbatim.verbs.VerbsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the machine must allow. Each refusal is {@code NOT_SUPPORTED}, and says what to do. */
public final class Requirements {
    private Requirements() {}

    /** Throws for what can be known before a program is started. */
    public static void check() {
        String system = System.getProperty("os.name");
        String processor = System.getProperty("os.arch");
        if (!"Linux".equals(system) || !List.of("amd64", "aarch64").contains(processor)) {
            throw unmet("native programs need Linux on x86-64 or AArch64, not " + system + " on " + processor
                    + "; use a virtual machine");
        }
        if (Syscall.EPOLL_PWAIT2.call(-1) == -ENOSYS) {
            throw noListener(ENOSYS);
        }
        // Where it is allowed, a read of nothing succeeds.
        long read = Syscall.PROCESS_VM_READV.call(ProcessHandle.current().pid());
        if (read < 0) {
            throw noAccess((int) -read);
        }
        if (!Files.exists(Path.of("/proc/thread-self/children"))) {
            throw unmet("/proc does not list a process's children; mount it, on a kernel with CONFIG_PROC_CHILDREN");
        }
    }

    static VerbsException noListener(int errno) {
        return unmet(
                switch (errno) {
                    case EBUSY ->
                        "another program already listens to this process's system calls, and Linux allows only one."
                                + " That is so inside 'verbatim run', and on WSL2 with mirrored networking; run it"
                                + " outside those";
                    case EINVAL, ENOSYS ->
                        "this kernel, " + System.getProperty("os.version") + ", cannot hand system calls over safely;"
                                + " use Linux 5.19 or later, and not gVisor";
                    default ->
                        "a seccomp filter cannot be installed (" + Libc.describe(errno) + "); in a container, allow"
                                + " the system call seccomp, as with --security-opt seccomp=unconfined";
                });
    }

    static VerbsException noAccess(int errno) {
        String scope = ProcFiles.read("/proc/sys/kernel/yama/ptrace_scope").strip();
        return unmet("the memory of a child process cannot be reached (" + Libc.describe(errno) + "); "
                + (scope.equals("2") || scope.equals("3")
                        ? "Yama forbids it, so set the sysctl kernel.yama.ptrace_scope to 1, from " + scope
                        : "make the program's file readable, and in a container allow process_vm_readv and"
                                + " process_vm_writev, as with --cap-add SYS_PTRACE"));
    }

    private static VerbsException unmet(String why) {
        return new VerbsException(VerbsException.Reason.NOT_SUPPORTED, why);
    }
}
