package dev.verbatim.linux.file;

/** An open file of /dev/infiniband, which takes commands by write(). */
public interface DeviceFile extends OpenFile {
    /** Returns its {@code st_rdev}. */
    long deviceNumber();

    /**
     * Carries out a command. If the result is to wait, it is given the same command again later.
     *
     * @throws Errno to refuse it
     */
    Result write(Command command);

    /** Returns whether a command that is {@code BLOCKED} can go on. */
    default boolean hasEvent() {
        return false;
    }

    /** How a command went, which decides when its thread goes on and whether time moves. */
    enum Result {
        /** It changed something. */
        DONE,
        /** It gave the device work. */
        POSTED,
        /** It only looked. */
        QUERIED,
        /** It polled a queue, and has written that there was nothing. */
        EMPTY,
        /** It sleeps until the file has an event. */
        BLOCKED
    }
}
