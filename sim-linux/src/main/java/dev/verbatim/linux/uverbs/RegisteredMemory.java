package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Linux.ESRCH;

import dev.verbatim.linux.file.Command;
import dev.verbatim.sim.door.ForeignMemory;
import dev.verbatim.verbs.Hazard;
import java.lang.foreign.MemorySegment;

/** A program's memory under one region. Nothing is pinned: the device follows the address. */
final class RegisteredMemory implements ForeignMemory {
    private final Context context;
    private final Command registration;

    RegisteredMemory(Context context, Command registration) {
        this.context = context;
        this.registration = registration;
    }

    @Override
    public void read(long address, byte[] bytes, int position, int count) {
        copy(false, address, MemorySegment.ofArray(bytes).asSlice(position, count));
    }

    @Override
    public void write(long address, byte[] bytes, int position, int count) {
        copy(true, address, MemorySegment.ofArray(bytes).asSlice(position, count));
    }

    private void copy(boolean toProcess, long address, MemorySegment bytes) {
        // After an exec, the address is another program's.
        int errno = context.isClosing() ? 0 : registration.call.thread.process.copy(toProcess, address, bytes);
        if (errno == ESRCH) {
            context.process.end();
        } else if (errno != 0) {
            String what = "the device could not " + (toProcess ? "write" : "read") + " memory that was registered in "
                    + registration + ", as it had been unmapped or protected";
            context.process.raise(
                    Hazard.MEMORY_RELEASED, what + "; a real one would use the old pages, so deregister it first");
            registration.remarks.warn(
                    "the device could not reach registered memory that had been unmapped or protected,"
                            + " so bytes were lost");
        }
    }
}
