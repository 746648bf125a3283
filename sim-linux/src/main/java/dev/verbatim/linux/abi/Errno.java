package dev.verbatim.linux.abi;

import static dev.verbatim.linux.abi.Linux.EBUSY;
import static dev.verbatim.linux.abi.Linux.EFAULT;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.EIO;
import static dev.verbatim.linux.abi.Linux.ENOMEM;
import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;

import dev.verbatim.verbs.VerbsException;

/** The failure of a system call: one that was made, or one of a program's that is refused. */
public final class Errno extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final int number;

    public Errno(int number, String why) {
        super(why, null, false, false);
        this.number = number;
    }

    /** Refuses with {@code EINVAL} unless a rule is kept. */
    public static void require(boolean kept, String otherwise) {
        if (!kept) {
            throw new Errno(EINVAL, otherwise);
        }
    }

    /** Returns an unsigned value, and refuses with {@code EINVAL} one that is out of range. */
    public static int within(String name, long value, long least, long most) {
        if (value < least || value > most) {
            throw new Errno(EINVAL, name + " is " + value + ", not from " + least + " to " + most);
        }
        return (int) value;
    }

    /** Returns the number by which the kernel reports what a simulated device has refused. */
    public static Errno of(VerbsException refusal) {
        int number = switch (refusal.reason()) {
            case OUT_OF_RESOURCES, PIN_LIMIT -> ENOMEM;
            case BUSY -> EBUSY;
            case DEVICE_FAILED -> EIO;
            case NOT_SUPPORTED -> EOPNOTSUPP;
            case BAD_MEMORY -> EFAULT;
            default -> EINVAL;
        };
        return new Errno(number, refusal.getMessage());
    }
}
