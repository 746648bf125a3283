package dev.verbatim.verbs.inspect;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a program's own code stands, below that of Verbatim, the JDK and the usual assertions. */
public final class CallSite {
    private static final Pattern LIBRARY =
            Pattern.compile("(java|jdk|sun|org\\.(junit|opentest4j|assertj)|net\\.openhft|io\\.netty"
                    + "|dev\\.verbatim\\.(verbs|ibverbs|vbuf|fastpath|onesided|netty|agent)"
                    + "|dev\\.verbatim\\.sim\\.(connect|hca|machine|memory|queue|schedule|time|trace|transport))\\..*"
                    + "|dev\\.verbatim\\.sim\\.(Bodies|FailureRecorder|Fuzzer|Hosts|Simulation)");
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final ClassValue<Boolean> IS_PROGRAM = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return isProgram(type.getName());
        }
    };

    /** Stands for a place that was not recorded. */
    public static final CallSite UNKNOWN = new CallSite(null);

    /** A frame, or what describes a place in another process. */
    private final @Nullable Object place;

    private CallSite(@Nullable Object place) {
        this.place = place;
    }

    /** Stands for a place outside the JVM, which is put into words only if a report needs it. */
    public static CallSite in(Object description) {
        return new CallSite(description);
    }

    /** Finds the caller's place, which takes microseconds. */
    public static CallSite here() {
        return WALKER.walk(frames -> frames.filter(frame -> IS_PROGRAM.get(frame.getDeclaringClass()))
                        .findFirst())
                .map(CallSite::new)
                .orElse(UNKNOWN);
    }

    /** Returns " at " and the place where another thread stands, or nothing. */
    public static String of(Thread thread) {
        return of(thread.getStackTrace());
    }

    /** Returns " at " and the place where an exception was made, or nothing. */
    public static String of(Throwable thrown) {
        return of(thrown.getStackTrace());
    }

    private static String of(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(frame -> isProgram(frame.getClassName()))
                .findFirst()
                .map(CallSite::format)
                .orElse("");
    }

    /** Returns whether Verbatim threw the exception, rather than the program or the JDK on the program's behalf. */
    public static boolean isFromLibrary(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace())
                .map(StackTraceElement::getClassName)
                .takeWhile(name -> !isProgram(name))
                .anyMatch(name -> name.startsWith("dev.verbatim."));
    }

    private static boolean isProgram(String className) {
        return !LIBRARY.matcher(className).matches();
    }

    // Without the loader and the module, which differ between the class path and the module path.
    private static String format(StackTraceElement frame) {
        return " at " + frame.getClassName() + "." + frame.getMethodName() + "(" + frame.getFileName() + ":"
                + frame.getLineNumber() + ")";
    }

    /** Returns " at " and the place, or nothing. */
    @Override
    public String toString() {
        return switch (place) {
            case null -> "";
            case StackWalker.StackFrame frame -> format(frame.toStackTraceElement());
            default -> " in " + place;
        };
    }
}
