package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.AF_NETLINK;
import static dev.verbatim.linux.abi.Linux.AT_FDCWD;
import static dev.verbatim.linux.abi.Linux.AUDIT_ARCH_AARCH64;
import static dev.verbatim.linux.abi.Linux.AUDIT_ARCH_X86_64;
import static dev.verbatim.linux.abi.Linux.BPF_ABS;
import static dev.verbatim.linux.abi.Linux.BPF_JEQ;
import static dev.verbatim.linux.abi.Linux.BPF_JGE;
import static dev.verbatim.linux.abi.Linux.BPF_JMP;
import static dev.verbatim.linux.abi.Linux.BPF_LD;
import static dev.verbatim.linux.abi.Linux.BPF_RET;
import static dev.verbatim.linux.abi.Linux.EPROTONOSUPPORT;
import static dev.verbatim.linux.abi.Linux.NETLINK_RDMA;
import static dev.verbatim.linux.abi.Linux.SECCOMP_RET_ALLOW;
import static dev.verbatim.linux.abi.Linux.SECCOMP_RET_ERRNO;
import static dev.verbatim.linux.abi.Linux.SECCOMP_RET_USER_NOTIF;

import dev.verbatim.linux.abi.LinuxStructs.FilterInput;
import dev.verbatim.linux.abi.LinuxStructs.Instruction;
import dev.verbatim.linux.abi.LinuxStructs.Program;
import dev.verbatim.linux.abi.Syscall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The seccomp filter, which hands over the calls that may concern an RDMA device and lets all others be. */
public final class Filter {
    /** Devices are opened at descriptors from here to {@link #END_DESCRIPTOR}, so that no other write is trapped. */
    public static final int FIRST_DESCRIPTOR = 768;

    /** The limit of {@code select}, and the usual RLIMIT_NOFILE. */
    public static final int END_DESCRIPTOR = 1024;

    /** These take a path first. */
    public static final List<Syscall> BY_PATH =
            List.of(Syscall.OPEN, Syscall.STAT, Syscall.LSTAT, Syscall.ACCESS, Syscall.READLINK);

    /** These take a descriptor, and then a path. */
    private static final List<Syscall> AT_DESCRIPTOR = List.of(
            Syscall.OPENAT,
            Syscall.OPENAT2,
            Syscall.NEWFSTATAT,
            Syscall.STATX,
            Syscall.FACCESSAT,
            Syscall.FACCESSAT2,
            Syscall.READLINKAT);

    private final List<MemorySegment> code = new ArrayList<>();

    private Filter() {
        load(FilterInput.ARCH.offset());
        jump(BPF_JEQ, Syscall.IS_ARM ? AUDIT_ARCH_AARCH64 : AUDIT_ARCH_X86_64, 1, 0);
        answer(SECCOMP_RET_ALLOW);
        load(FilterInput.NR.offset());
        on(Syscall.WRITE, this::trapOwnDescriptors);
        on(Syscall.FSTAT, this::trapOwnDescriptors);
        on(Syscall.LISTEN, () -> answer(SECCOMP_RET_USER_NOTIF));
        BY_PATH.forEach(call -> on(call, () -> answer(SECCOMP_RET_USER_NOTIF)));
        AT_DESCRIPTOR.forEach(call -> on(call, () -> {
            loadArgument(0);
            jump(BPF_JEQ, AT_FDCWD, 0, 1);
            answer(SECCOMP_RET_USER_NOTIF);
            trapOwnDescriptors();
        }));
        // Without netlink, libibverbs looks in sysfs, and so finds no real device.
        on(Syscall.SOCKET, () -> {
            loadArgument(0);
            jump(BPF_JEQ, AF_NETLINK, 0, 3);
            loadArgument(2);
            jump(BPF_JEQ, NETLINK_RDMA, 0, 1);
            answer(SECCOMP_RET_ERRNO | EPROTONOSUPPORT);
            answer(SECCOMP_RET_ALLOW);
        });
        answer(SECCOMP_RET_ALLOW);
    }

    /** Returns the {@code sock_fprog}. */
    static MemorySegment compile(Arena arena) {
        List<MemorySegment> code = new Filter().code;
        long size = Instruction.STRUCT.size();
        MemorySegment instructions = arena.allocate(size * code.size(), Long.BYTES);
        for (int index = 0; index < code.size(); index++) {
            instructions.asSlice(size * index).copyFrom(code.get(index));
        }
        MemorySegment program = arena.allocate(Program.STRUCT.size(), Long.BYTES);
        Program.LEN.set(program, code.size());
        Program.FILTER.set(program, instructions.address());
        return program;
    }

    /** Every way through the body must end in an answer. */
    private void on(Syscall call, Runnable body) {
        if (call.exists()) {
            int start = code.size();
            jump(BPF_JEQ, call.number(), 0, 0);
            body.run();
            Instruction.JF.set(code.get(start), code.size() - start - 1L);
        }
    }

    private void trapOwnDescriptors() {
        loadArgument(0);
        jump(BPF_JGE, FIRST_DESCRIPTOR, 0, 2);
        jump(BPF_JGE, END_DESCRIPTOR, 1, 0);
        answer(SECCOMP_RET_USER_NOTIF);
        answer(SECCOMP_RET_ALLOW);
    }

    private void loadArgument(int index) {
        load(FilterInput.ARGS.offset() + index * Long.BYTES);
    }

    private void load(int offset) {
        add(BPF_LD | BPF_ABS, offset, 0, 0);
    }

    private void jump(int test, long value, int skipIfTrue, int skipIfFalse) {
        add(BPF_JMP | test, value, skipIfTrue, skipIfFalse);
    }

    private void answer(int action) {
        add(BPF_RET, action, 0, 0);
    }

    private void add(int operation, long constant, int skipIfTrue, int skipIfFalse) {
        MemorySegment instruction = Instruction.STRUCT.create();
        Instruction.CODE.set(instruction, operation);
        Instruction.JT.set(instruction, skipIfTrue);
        Instruction.JF.set(instruction, skipIfFalse);
        Instruction.K.set(instruction, constant);
        code.add(instruction);
    }
}
