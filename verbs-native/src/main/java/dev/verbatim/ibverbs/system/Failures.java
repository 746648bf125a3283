package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Libc.EACCES;
import static dev.verbatim.ibverbs.abi.Libc.EAGAIN;
import static dev.verbatim.ibverbs.abi.Libc.EBUSY;
import static dev.verbatim.ibverbs.abi.Libc.EIO;
import static dev.verbatim.ibverbs.abi.Libc.EMFILE;
import static dev.verbatim.ibverbs.abi.Libc.ENFILE;
import static dev.verbatim.ibverbs.abi.Libc.ENODEV;
import static dev.verbatim.ibverbs.abi.Libc.ENOMEM;
import static dev.verbatim.ibverbs.abi.Libc.ENOSPC;
import static dev.verbatim.ibverbs.abi.Libc.ENOSYS;
import static dev.verbatim.ibverbs.abi.Libc.EOPNOTSUPP;
import static dev.verbatim.ibverbs.abi.Libc.EPERM;
import static dev.verbatim.ibverbs.abi.Memory.ALL;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.Library;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;

/** Turns error numbers into exceptions that name the cause and the cure. An action reads like "create a queue pair". */
public final class Failures {
    private Failures() {}

    /** Returns the pointer that a call gave, or throws if it was NULL. */
    public static long pointer(String action, Result result) {
        if (result.value() == 0) {
            throw of(action, result.errno());
        }
        return result.value();
    }

    /** Returns the descriptor or count that a call gave, or throws if it was negative. */
    public static int count(String action, Result result) {
        if (result.value() < 0) {
            throw of(action, result.error());
        }
        return (int) result.value();
    }

    /** Throws unless a call gave zero. */
    public static void check(String action, Result result) {
        if (result.value() != 0) {
            throw of(action, result.error());
        }
    }

    /** Throws unless a destroying call gave zero, or says that the kernel has destroyed the object with its device. */
    public static void checkDestroyed(String action, Result result) {
        if (result.value() != 0 && result.error() != EIO) {
            throw of(action, result.error());
        }
    }

    /** Throws, naming the package to install, unless the library can be loaded. */
    public static void requireLoaded(Library library) {
        library.load().ifPresent(problem -> {
            throw new VerbsException(Reason.NOT_FOUND, problem);
        });
    }

    /** Explains an error number by what it means for most calls. */
    public static VerbsException of(String action, int error) {
        return switch (error) {
            case ENOMEM, ENOSPC, EAGAIN ->
                of(
                        Reason.OUT_OF_RESOURCES,
                        action,
                        error,
                        "close what is no longer used, or ask for less"
                                + PinLimit.current()
                                        .map(limit -> "; queues count as pinned memory, and " + limit)
                                        .orElse(""));
            case EMFILE, ENFILE ->
                of(Reason.OUT_OF_RESOURCES, action, error, "raise the limit on descriptors with ulimit -n");
            case EPERM, EACCES -> of(Reason.BUSY, action, error, "this user lacks the privilege");
            case EBUSY -> of(Reason.BUSY, action, error, "close what uses it first");
            case EOPNOTSUPP, ENOSYS ->
                of(Reason.NOT_SUPPORTED, action, error, "the device or its driver lacks this feature");
            case ENODEV, EIO ->
                of(Reason.DEVICE_FAILED, action, error, "the device has failed or been removed; see dmesg");
            default -> of(Reason.INVALID, action, error, "the driver refused it; dmesg may say why");
        };
    }

    /** Words a failure whose meaning the caller knows. */
    public static VerbsException of(Reason reason, String action, int error, String cure) {
        return new VerbsException(reason, "cannot " + action + " (" + describe(error) + "): " + cure);
    }

    private static String describe(int error) {
        return error == 0
                ? "no error number"
                : ALL.getString(Libc.STRERROR.call(error).value());
    }
}
