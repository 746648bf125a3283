package dev.verbatim.sim.trace;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds where a program's own code stands, below the simulator's and the JDK's. */
public final class CallSite {
    private static final Pattern PLUMBING = Pattern.compile(
            "(java|jdk|dev\\.verbatim\\.verbs|dev\\.verbatim\\.sim\\.(connect|hca|machine|memory|queue|schedule|trace|transport))\\..*");
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final ClassValue<Boolean> IS_PROGRAM = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return isProgram(type.getName());
        }
    };

    /** Stands for a place that was not recorded. */
    public static final CallSite UNKNOWN = new CallSite(null);

    private final StackWalker.@Nullable StackFrame frame;

    private CallSite(StackWalker.@Nullable StackFrame frame) {
        this.frame = frame;
    }

    static CallSite here() {
        return WALKER.walk(frames -> frames.filter(frame -> IS_PROGRAM.get(frame.getDeclaringClass()))
                        .findFirst())
                .map(CallSite::new)
                .orElse(UNKNOWN);
    }

    /** Returns " at " and the place where a waiting thread stands, or nothing. */
    public static String of(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> isProgram(frame.getClassName()))
                .findFirst()
                .map(frame -> " at " + format(frame))
                .orElse("");
    }

    private static boolean isProgram(String className) {
        return !PLUMBING.matcher(className).matches();
    }

    // Without the loader and the module, which differ between the class path and the module path.
    private static String format(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName() + "(" + frame.getFileName() + ":"
                + frame.getLineNumber() + ")";
    }

    /** Returns " at " and the place, or nothing. */
    @Override
    public String toString() {
        return frame == null ? "" : " at " + format(frame.toStackTraceElement());
    }
}
