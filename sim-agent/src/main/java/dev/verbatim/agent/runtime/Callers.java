package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Hooks;
import java.util.stream.Stream;

/** Asks the stack who is calling. */
final class Callers {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private Callers() {}

    /** What a static initializer starts or opens outlives the run, and so is none of its business. */
    static boolean areInitializing() {
        return WALKER.walk(
                frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }

    /** Returns whether the JDK acts for code that the agent covers, rather than for a logger or the test framework. */
    static boolean areTheProgram() {
        return !areInitializing()
                && WALKER.walk(frames -> frames.map(StackWalker.StackFrame::getDeclaringClass)
                                .filter(type -> !isTheJdks(type)
                                        && !type.getPackageName().equals(Callers.class.getPackageName()))
                                .findFirst())
                        .map(type -> Hooks.covers.test(type.getName())
                                || type.getName().startsWith("dev.verbatim."))
                        .orElse(true);
    }

    private static boolean isTheJdks(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader().equals(ClassLoader.getPlatformClassLoader());
    }

    /** Returns " at " and the program's line where an exception was made, or nothing. */
    static String placeOf(Throwable thrown) {
        return Stream.of(thrown.getStackTrace())
                .filter(frame -> Hooks.covers.test(frame.getClassName()))
                .findFirst()
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
    }
}
