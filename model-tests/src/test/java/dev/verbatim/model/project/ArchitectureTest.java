package dev.verbatim.model.project;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.verbatim.model.fuzz.Campaign;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.schedule.ParallelSeeds;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.verbatim");

    private static final String[] ABOVE_THE_SPI = {
        "dev.verbatim.vbuf..", "dev.verbatim.fastpath..", "dev.verbatim.onesided.."
    };

    private static final Pattern NOT_FROM_THE_HOST = Pattern.compile(String.join(
            "|",
            "java\\.lang\\.System\\.(nanoTime|currentTimeMillis|identityHashCode)",
            "java\\.lang\\.Thread\\.(<init>|sleep|yield|ofPlatform|ofVirtual|startVirtualThread)",
            "java\\.lang\\.Object\\.wait",
            "java\\.lang\\.Math\\.random",
            "java\\.time\\.\\w+\\.now",
            "java\\.net\\.InetAddress\\.get(All)?ByName",
            "java\\.util\\.concurrent\\.(Executors|ThreadLocalRandom|locks\\.LockSupport)\\..*"));

    @ParameterizedTest
    @CsvSource({
        "dev.verbatim.verbs.., ''",
        "dev.verbatim.sim.., dev.verbatim.verbs.. org.junit.. org.opentest4j.. net.jqwik..",
        "dev.verbatim.ibverbs.., dev.verbatim.verbs..",
        "dev.verbatim.linux.., dev.verbatim.verbs.. dev.verbatim.sim dev.verbatim.sim.fault dev.verbatim.sim.door",
        "dev.verbatim.agent.., dev.verbatim.sim.door dev.verbatim.verbs.provider",
        "dev.verbatim.netty.., dev.verbatim.verbs dev.verbatim.fastpath io.netty..",
        "dev.verbatim.examples.., dev.verbatim.verbs dev.verbatim.fastpath dev.verbatim.fastpath.job dev.verbatim.onesided dev.verbatim.netty io.netty.. io.grpc..",
        "dev.verbatim.vbuf.., dev.verbatim.verbs dev.verbatim.verbs.inspect net.openhft.. jdk.jfr..",
        "dev.verbatim.fastpath.., dev.verbatim.verbs dev.verbatim.verbs.inspect dev.verbatim.vbuf.. net.openhft.. jdk.jfr..",
        "dev.verbatim.onesided.., dev.verbatim.verbs dev.verbatim.verbs.inspect dev.verbatim.vbuf.. dev.verbatim.fastpath dev.verbatim.fastpath.job dev.verbatim.fastpath.text dev.verbatim.fastpath.transport jdk.jfr..",
        "dev.verbatim.model.., dev.verbatim.verbs dev.verbatim.sim dev.verbatim.sim.profile dev.verbatim.sim.fault dev.verbatim.vbuf.. dev.verbatim.fastpath.. dev.verbatim.onesided net.openhft.. com.sun.management.."
    })
    void aModuleUsesOnlyWhatLiesBelowIt(String module, String below) {
        String[] allowed = (module + " java.. org.jspecify.. " + below).strip().split(" ", -1);
        classes()
                .that()
                .resideInAPackage(module)
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(allowed).or(equivalentTo(ParallelSeeds.class)))
                .check(MAIN);
    }

    @Test
    void onlyTheTwoFuzzersRunSeedsInParallel() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Fuzzer.class, Campaign.class, ParallelSeeds.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ParallelSeeds.class)
                .check(MAIN);
    }

    @Test
    void theSimulatorNeedsTestFrameworksOnlyInThePackagesMadeForThem() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.verbatim.sim.junit", "dev.verbatim.sim.jqwik")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.junit..", "org.opentest4j..", "net.jqwik..")
                .check(MAIN);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.verbatim.(**)")
                .should()
                .beFreeOfCycles()
                // An API may name its own implementation.
                .ignoreDependency(
                        resideInAPackage("dev.verbatim.fastpath"), resideInAPackage("dev.verbatim.fastpath.*"))
                .check(MAIN);
    }

    @Test
    void onlyTheNativeProviderAndSimLinuxCallNativeCode() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.verbatim.ibverbs..", "dev.verbatim.linux.abi")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Linker.class, SymbolLookup.class)
                .check(MAIN);
    }

    @Test
    void librariesTakeTimeThreadsAndRandomnessFromTheHost() {
        noClasses()
                .that()
                .resideInAnyPackage(ABOVE_THE_SPI)
                .should()
                .accessTargetWhere(describe("bypasses the host", ArchitectureTest::bypassesTheHost))
                .check(MAIN);
    }

    private static boolean bypassesTheHost(JavaAccess<?> access) {
        return NOT_FROM_THE_HOST
                .matcher(access.getTargetOwner().getName() + "." + access.getName())
                .matches();
    }
}
