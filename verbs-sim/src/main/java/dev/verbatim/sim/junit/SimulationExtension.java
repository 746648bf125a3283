package dev.verbatim.sim.junit;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Scenario;
import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.HostOptions;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** Replaces JUnit's one call of a test method with a fuzzer's many. */
final class SimulationExtension implements ParameterResolver, InvocationInterceptor {
    private static final long UNSET = Long.MIN_VALUE;

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Simulation.class
                && context.getTestMethod()
                        .filter(parameter.getDeclaringExecutable()::equals)
                        .isPresent();
    }

    // A place holder: each run puts its own simulation there.
    @Override
    public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return null;
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws IOException {
        invocation.skip();
        Method method = call.getExecutable();
        SimulationTest test =
                AnnotationSupport.findAnnotation(method, SimulationTest.class).orElseThrow();
        String label = context.getRequiredTestClass().getSimpleName() + "." + method.getName();
        Map<Long, TestAbortedException> skipped = new ConcurrentSkipListMap<>();
        Object instance = context.getRequiredTestInstance();
        Fuzzer.Experiment experiment = simulation -> {
            simulation.waive(test.waive());
            try {
                ReflectionSupport.invokeMethod(method, instance, arguments(call, simulation));
            } catch (TestAbortedException assumption) {
                // An assumption that one seed does not meet must not keep the others from running.
                skipped.put(simulation.seed(), assumption);
                simulation.waive(Hazard.LEAK);
            }
        };
        Fuzzer fuzzer = configure(Fuzzer.of(label, experiment), test, context);

        // Read once for all tests, or each would repeat its warning.
        Optional<Scenario> replay = setting(
                context,
                "verbatim.replay",
                token -> context.getRoot()
                        .getStore(ExtensionContext.Namespace.create(SimulationExtension.class))
                        .getOrComputeIfAbsent(token, Scenario::fromToken, Scenario.class));
        if (replay.isPresent() && !replay.get().label().equals(label)) {
            // Its pass must not be taken for that of the token's scenario.
            warn(label + " runs its own seeds, since verbatim.replay is a token of "
                    + replay.get().label());
            replay = Optional.empty();
        }
        int seeds = setting(context, "verbatim.seeds", Integer::valueOf).orElse(test.seeds());
        if (seeds < 1) {
            throw new IllegalArgumentException("a simulation test needs at least 1 seed, not " + seeds);
        }
        Optional<Outcome> failed = replay.isPresent()
                ? replay.map(fuzzer::replay).filter(Outcome::failed)
                : fuzzer.search(test.firstSeed(), seeds);
        if (failed.isPresent()) {
            fail(failed.get(), setting(context, "verbatim.traces", Path::of));
        } else if (skipped.size() == (replay.isPresent() ? 1 : seeds)) {
            throw skipped.values().iterator().next();
        } else if (!skipped.isEmpty()) {
            warn(label + " skipped " + skipped.size() + " of " + seeds + " seeds, for an assumption");
        }
    }

    private static void warn(String warning) {
        System.getLogger("dev.verbatim.sim").log(System.Logger.Level.WARNING, warning);
    }

    private static Fuzzer configure(Fuzzer plain, SimulationTest test, ExtensionContext context) {
        Fuzzer fuzzer = plain.faults(test.faults().faults().with(test.with()).without(test.without()))
                .requireDeterminism(setting(context, "verbatim.deterministic", SimulationExtension::parseSwitch)
                        .orElse(test.requireDeterminism()));
        if (test.parallel()) {
            fuzzer = fuzzer.threads(Runtime.getRuntime().availableProcessors());
        }
        if (test.profiles().length > 0) {
            fuzzer = fuzzer.profiles(test.profiles());
        }
        if (test.timeLimit() != UNSET) {
            fuzzer = fuzzer.timeLimit(Duration.ofNanos(test.timeUnit().toNanos(test.timeLimit())));
        }
        return test.eventLimit() == UNSET ? fuzzer : fuzzer.eventLimit(test.eventLimit());
    }

    private static boolean parseSwitch(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("'" + text + "' is neither true nor false");
        };
    }

    private static Object[] arguments(ReflectiveInvocationContext<Method> call, Simulation simulation) {
        Class<?>[] types = call.getExecutable().getParameterTypes();
        return IntStream.range(0, types.length)
                .mapToObj(i -> types[i] == Simulation.class
                        ? simulation
                        : call.getArguments().get(i))
                .toArray();
    }

    private static <T> Optional<T> setting(ExtensionContext context, String name, Function<String, T> parser) {
        HostOptions options = HostOptions.fromEnvironment();
        return context.getConfigurationParameter(name)
                .map(value -> options.setting(name, value))
                .orElse(options)
                .parsedSetting(name, parser);
    }

    private static void fail(Outcome outcome, Optional<Path> traces) throws IOException {
        Throwable failure = outcome.failure().orElseThrow();
        Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
        if (cause instanceof TestAbortedException aborted) {
            throw aborted;
        }
        String saved = traces.isPresent()
                ? "Traces: " + save(outcome, traces.get())
                : "Add -Dverbatim.traces=FOLDER to save the whole trace.";
        throw new AssertionError(
                outcome.report() + "Replay with -Dverbatim.replay="
                        + outcome.scenario().token() + "\n" + saved,
                cause);
    }

    private static String save(Outcome outcome, Path folder) throws IOException {
        String name = outcome.scenario().label();
        Path text = Files.createDirectories(folder).resolve(name + ".txt");
        Files.writeString(text, outcome.trace().text());
        outcome.trace().writeHtml(folder.resolve(name + ".html"), name);
        outcome.trace().writePcap(folder.resolve(name + ".pcap"));
        return text + ", and .html and .pcap beside it";
    }
}
