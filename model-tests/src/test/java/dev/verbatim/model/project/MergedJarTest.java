package dev.verbatim.model.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbatim.testsupport.Log;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Provider;
import dev.verbatim.verbs.Verbs;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Verbatim's classes in one class loader, as after shading, with only some of the providers' service entries. */
class MergedJarTest {
    private static final String SERVICES = "META-INF/services/" + Provider.class.getName();
    private static final String SIM = "dev.verbatim.sim.machine.SimProvider";

    /** Opens a host twice, and returns what went wrong, if anything. */
    private static Throwable open(Path folder, String listed, boolean withNative, String provider) throws Exception {
        Path services = Files.writeString(folder.resolve("services"), listed);
        List<URL> jars = new ArrayList<>();
        for (String name :
                List.of(Verbs.class.getName(), SIM, withNative ? "dev.verbatim.ibverbs.NativeProvider" : SIM)) {
            jars.add(Class.forName(name).getProtectionDomain().getCodeSource().getLocation());
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader merged =
                new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
                    @Override
                    public Enumeration<URL> getResources(String name) throws IOException {
                        return name.equals(SERVICES)
                                ? Collections.enumeration(
                                        List.of(services.toUri().toURL()))
                                : super.getResources(name);
                    }

                    @Override
                    public URL getResource(String name) {
                        return withNative || !name.contains("ibverbs") ? super.getResource(name) : null;
                    }
                }) {
            Thread.currentThread().setContextClassLoader(merged);
            Class<?> type = merged.loadClass(HostOptions.class.getName());
            Object options = type.getMethod("provider", String.class)
                    .invoke(type.getMethod("defaults").invoke(null), provider);
            Method open = merged.loadClass(Verbs.class.getName()).getMethod("open", type);
            Throwable thrown = catchThrowable(() -> {
                open.invoke(null, options);
                open.invoke(null, options);
            });
            return thrown == null ? null : thrown.getCause();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "native"})
    void aLostNativeEntryIsNamedAndNeverLandsOnTheSimulator(String provider, @TempDir Path folder) throws Exception {
        assertThat(open(folder, SIM, true, provider))
                .hasMessageContainingAll("provider native is on the class path", SERVICES, "merge");
    }

    @Test
    void aLostSimulatorEntryIsNamed(@TempDir Path folder) throws Exception {
        assertThat(open(folder, "", false, "sim"))
                .hasMessageContainingAll("provider sim is on the class path", SERVICES);
    }

    @ParameterizedTest
    @CsvSource({"'', 1", "sim, 0"})
    void theSoleSimulatorWarnsOnceUnlessItWasAskedFor(String provider, int warnings, @TempDir Path folder)
            throws Exception {
        try (Log log = new Log()) {
            assertThat(open(folder, SIM, false, provider)).isNull();

            assertThat(log.lines()).hasSize(warnings).allMatch(line -> line.contains("runs on a simulator"));
        }
    }
}
