package dev.verbatim.cli.mutant;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.verbatim.model.fuzz.Target;
import dev.verbatim.sim.Scenario;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What scripts/mutants runs, from the root of a checkout: the fuzzer against each mutant, in a JVM of its own. */
final class Hunt {
    private static final int MOST_SEEDS = 1500;
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Path ROOT = Path.of("");
    private static final String ROW = "%-28s %-9s %5s %5s %6s  %s";

    private Hunt() {}

    public static void main(String[] numbers) throws IOException, InterruptedException {
        List<Mutant> all = Mutant.all(ROOT);
        List<Mutant> chosen = numbers.length == 0
                ? all
                : Stream.of(numbers).map(number -> pick(all, number)).toList();
        IO.println(ROW.formatted("mutant", "target", "seeds", "steps", "faults", "failure"));
        int found = 0;
        for (Mutant mutant : chosen) {
            try {
                IO.println(row(mutant, hunt(mutant)));
                found++;
            } catch (IllegalStateException | IOException problem) {
                IO.println("%-28s FAILED: %s".formatted(mutant, problem.getMessage()));
            }
        }
        IO.println(found + " of " + chosen.size() + " found. Each one's full report is in target/mutants.");
        System.exit(found == chosen.size() ? 0 : 1);
    }

    private static Mutant pick(List<Mutant> all, String number) {
        Optional<Mutant> mutant = all.stream()
                .filter(each -> each.name().equals(number) || each.name().matches("0*" + Pattern.quote(number) + "-.*"))
                .findFirst();
        if (mutant.isEmpty()) {
            System.err.println("usage: scripts/mutants [NUMBER...], with numbers from 1 to " + all.size());
            System.exit(2);
        }
        return mutant.orElseThrow();
    }

    private static JsonObject hunt(Mutant mutant) throws IOException, InterruptedException {
        Path folder = Files.createDirectories(ROOT.resolve("target/mutants").resolve(mutant.name()));
        JsonObject result = fuzz(mutant, mutant.plant(ROOT, Files.createTempDirectory(folder, "copy")), folder);
        if (result.get("failures").getAsInt() == 0) {
            throw new IllegalStateException("it survived " + result.get("seeds") + " seeds");
        }
        if (!finding(result).get("repeats").getAsBoolean()) {
            throw new IllegalStateException("its failure does not repeat");
        }
        Scenario scenario = Scenario.fromToken(finding(result).get("token").getAsString());
        if (Target.of(scenario).replay(scenario).failed()) {
            throw new IllegalStateException("the real code fails as well; see ./verbatim replay " + scenario.token());
        }
        return result;
    }

    private static JsonObject fuzz(Mutant mutant, String classPath, Path folder)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> !flag.startsWith("--add-modules"))
                .forEach(command::add);
        command.addAll(List.of("-cp", classPath, "dev.verbatim.cli.Main", "fuzz", "--json"));
        command.addAll(
                List.of("--target", mutant.target(), "--seeds", Integer.toString(MOST_SEEDS), "--max-failures", "1"));
        Path report = folder.resolve("report.json");
        Path log = folder.resolve("log.txt");
        Process fuzzer = new ProcessBuilder(command)
                .redirectOutput(report.toFile())
                .redirectError(log.toFile())
                .start();
        if (!fuzzer.waitFor(PATIENCE) || Files.size(report) == 0) {
            fuzzer.destroyForcibly();
            throw new IllegalStateException("the fuzzer gave no result; see " + log);
        }
        return JsonParser.parseString(Files.readString(report)).getAsJsonObject();
    }

    private static JsonObject finding(JsonObject result) {
        return result.getAsJsonArray("findings").get(0).getAsJsonObject();
    }

    private static String row(Mutant mutant, JsonObject result) {
        JsonObject finding = finding(result);
        List<JsonElement> causes = finding.getAsJsonArray("causes").asList();
        String failure = (causes.isEmpty() ? finding.get("summary") : causes.getLast())
                .getAsString()
                .lines()
                .findFirst()
                .orElse("")
                .replace("java.lang.AssertionError: ", "");
        return ROW.formatted(
                mutant,
                mutant.target(),
                result.get("seeds"),
                finding.getAsJsonArray("steps").size(),
                finding.getAsJsonArray("faults").size(),
                failure.length() > 120 ? failure.substring(0, 117) + "..." : failure);
    }
}
