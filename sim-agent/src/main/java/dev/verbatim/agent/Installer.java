package dev.verbatim.agent;

import dev.verbatim.agent.hooks.Hooks;
import dev.verbatim.agent.hooks.Internals;
import dev.verbatim.agent.rewrite.Coverage;
import dev.verbatim.agent.rewrite.JdkRewriter;
import dev.verbatim.agent.rewrite.Transformer;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Changes the JDK's classes that are loaded already, and sees to those that follow. */
final class Installer {
    private static final String RUNTIME = "dev.verbatim.agent.runtime.";

    private Installer() {}

    static void install(@Nullable String options, URL jar, Instrumentation jvm) throws Exception {
        Coverage coverage = new Coverage(options);
        Internals.check();
        Hooks.covers = coverage::covers;
        Hooks.attacher = door -> attach((Class<?>) door, jar, jvm);
        // Rewriting must not have to load, for its own sake, a class that is being loaded.
        for (String type : List.of("java/lang/Thread", "java/util/concurrent/FutureTask")) {
            try (InputStream in = Object.class.getModule().getResourceAsStream(type + ".class")) {
                var _ = JdkRewriter.rewrite(type, in.readAllBytes());
            }
        }
        jvm.addTransformer(new Transformer(coverage), true);
        Set<Class<?>> done = new HashSet<>();
        // The JVM does not offer the classes that a transformer loads.
        for (List<Class<?>> due = loaded(jvm, done); !due.isEmpty(); due = loaded(jvm, done)) {
            jvm.retransformClasses(due.toArray(Class<?>[]::new));
        }
        if (!Hooks.FAILURES.isEmpty()) {
            throw new IllegalStateException(Hooks.FAILURES.element());
        }
    }

    private static List<Class<?>> loaded(Instrumentation jvm, Set<Class<?>> done) {
        List<Class<?>> due = new ArrayList<>();
        for (Class<?> type : jvm.getAllLoadedClasses()) {
            if (type.getClassLoader() == null
                    && jvm.isModifiableClass(type)
                    && JdkRewriter.concerns(type.getName().replace('.', '/'))
                    && done.add(type)) {
                due.add(type);
            }
        }
        return due;
    }

    /** The simulator may have any loader, and be a module, so the runtime is defined beneath it. */
    private static Object attach(Class<?> door, URL jar, Instrumentation jvm) {
        ClassLoader beneath = new URLClassLoader(new URL[] {jar}, door.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (!name.startsWith(RUNTIME)) {
                    return name.startsWith(Hooks.class.getPackageName())
                            ? Class.forName(name, false, null)
                            : super.loadClass(name, resolve);
                }
                synchronized (getClassLoadingLock(name)) {
                    Class<?> loaded = findLoadedClass(name);
                    return loaded != null ? loaded : findClass(name);
                }
            }
        };
        jvm.redefineModule(
                door.getModule(),
                Set.of(),
                Map.of(door.getPackageName(), Set.of(beneath.getUnnamedModule())),
                Map.of(),
                Set.of(),
                Map.of());
        try {
            return beneath.loadClass(RUNTIME + "SimulatorAgent")
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
