package dev.verbatim.agent;

import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where {@code -javaagent} starts. It must not name a class of the hooks, or this loader would define it. */
public final class Premain {
    private static final int KNOWN_JDK = 25;
    private static final String HOOKS = "dev/verbatim/agent/hooks/";

    private Premain() {}

    /** Installs the agent, or ends the JVM with the reason why it cannot. */
    @SuppressWarnings("SystemExitOutsideMain") // An exception here would abort the JVM with a dump.
    public static void premain(@Nullable String options, Instrumentation jvm) {
        try {
            if (Runtime.version().feature() != KNOWN_JDK) {
                throw new IllegalStateException("the agent knows only JDK " + KNOWN_JDK);
            }
            if (!isInstalled()) {
                URL jar = Premain.class.getProtectionDomain().getCodeSource().getLocation();
                defineHooks(jar, jvm);
                Installer.install(options, jar, jvm);
            }
        } catch (IllegalArgumentException e) {
            System.err.println("verbatim-sim-agent: " + e.getMessage());
            System.exit(2);
        } catch (Exception | LinkageError | InternalError e) {
            System.err.println("verbatim-sim-agent: it does not know the internals of "
                    + System.getProperty("java.vm.name") + " " + Runtime.version() + " (" + e
                    + "); run the tests on a HotSpot JDK " + KNOWN_JDK + ", or without the agent");
            System.exit(1);
        }
    }

    private static boolean isInstalled() {
        try {
            Class.forName(HOOKS.replace('/', '.') + "Hooks", false, null);
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** Appending to the boot class path would turn class sharing off, with a warning. */
    private static void defineHooks(URL jar, Instrumentation jvm) throws Exception {
        // A loader of its own, so that nothing is opened to the program.
        try (URLClassLoader apart = new URLClassLoader(new URL[] {jar}, null)) {
            open(jvm, apart.getUnnamedModule(), "jdk.internal.misc");
            Method define = apart.loadClass(BootDefiner.class.getName()).getMethod("define", byte[].class);
            Module hooks = apart.getUnnamedModule();
            for (String name : List.of("Stage", "Simulated", "Site", "Unseeded", "Internals", "Hooks")) {
                try (InputStream in = apart.getResourceAsStream(HOOKS + name + ".class")) {
                    hooks = ((Class<?>) define.invoke(null, (Object) in.readAllBytes())).getModule();
                }
            }
            open(jvm, hooks, "jdk.internal.misc", "java.lang", "java.util.concurrent", "java.util.concurrent.locks");
            jvm.redefineModule(Object.class.getModule(), Set.of(hooks), Map.of(), Map.of(), Set.of(), Map.of());
        }
    }

    private static void open(Instrumentation jvm, Module to, String... packages) {
        for (String name : packages) {
            jvm.redefineModule(
                    Object.class.getModule(), Set.of(), Map.of(), Map.of(name, Set.of(to)), Set.of(), Map.of());
        }
    }

    /** Defines a class in the boot loader. */
    public static final class BootDefiner {
        private BootDefiner() {}

        /** Is public for reflection alone. */
        public static Class<?> define(byte[] bytes) throws ReflectiveOperationException {
            Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
            return (Class<?>) unsafe.getMethod(
                            "defineClass",
                            String.class,
                            byte[].class,
                            int.class,
                            int.class,
                            ClassLoader.class,
                            ProtectionDomain.class)
                    .invoke(unsafe.getMethod("getUnsafe").invoke(null), null, bytes, 0, bytes.length, null, null);
        }
    }
}
