package dev.verbatim.linux.file;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.process.Call;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One write() to a device's file. In a report, it is the place where the program did something. */
public final class Command {
    public final Call call;
    public final DeviceFile file;

    public final Remarks remarks;

    /** The queue, if it has polled one. */
    public @Nullable Object polledQueue;

    /** Whether it is refused in every run, as a library tries what there is. */
    public boolean isProbe;

    private final String program;
    private String function = "a write";
    private long number;

    public Command(Call call, DeviceFile file, Remarks remarks) {
        this.remarks = remarks;
        this.call = call;
        this.file = file;
        this.program = call.thread.process.lastName();
    }

    /** Returns the count that was given to write(). */
    public long length() {
        return call.argument(2);
    }

    /** Returns a copy of its bytes, which the program cannot change while they are checked. */
    public MemorySegment read(int least, int most) {
        return call.read(call.argument(1), Errno.within("the command's length", length(), least, most));
    }

    /** Names the library's function that it serves. */
    public void setFunction(String name) {
        function = name;
    }

    public String function() {
        return function;
    }

    /** Gives it the next number of its process. Calls that only look have none, as their count differs between runs. */
    public void count() {
        number = call.thread.process.countVerb();
    }

    @Override
    public String toString() {
        return function + (number == 0 ? "" : ", call " + number) + " of process " + call.thread.process.pid + " ("
                + program + "), thread " + call.thread.id;
    }
}
