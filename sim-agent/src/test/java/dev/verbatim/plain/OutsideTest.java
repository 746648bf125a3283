package dev.verbatim.plain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.verbatim.sim.Fuzzer;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The JVM around a simulation, and the agent's start. */
final class OutsideTest {
    @SuppressWarnings("serial") // It is the default number that is tested.
    static final class Stored implements Serializable {
        int count;

        synchronized void add() {
            count++;
        }

        static void main() {
            System.out.println(
                    ObjectStreamClass.lookup(Stored.class).getSerialVersionUID() + " " + new Random(1).nextLong());
        }
    }

    /** Prints the verdict on a program that waits for a monitor. */
    static final class Waiter {
        static void main() {
            Fuzzer fuzzer = Fuzzer.of("waiter", sim -> {
                sim.spawn("a", _ -> Idiom.WAIT_AND_NOTIFY.program.call());
                sim.run();
            });
            System.out.println(fuzzer.run(fuzzer.scenario(1)).summary());
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    void timeAndThreadsAreReal() throws Exception {
        Path file = Files.createTempFile("outside", null);
        long modified = Files.getLastModifiedTime(file).toMillis();
        Files.delete(file);
        assertEquals(0, Duration.ofMillis(System.currentTimeMillis() - modified).toHours());
        assertEquals(0, new ProcessBuilder("true").start().waitFor());
        assertEquals(
                2,
                CompletableFuture.supplyAsync(() -> 2, CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS))
                        .get());
        assertNotEquals(Idiom.RANDOMNESS.program.call(), Idiom.RANDOMNESS.program.call());
    }

    @Test
    void storedFormsStayTheSame() throws Exception {
        Jvm without = Jvm.run(Stored.class.getName());
        assertEquals(0, without.status(), without.output());
        // The JVM checks the JDK's own classes only when asked.
        assertEquals(
                without,
                Jvm.run(
                        "-XX:+UnlockDiagnosticVMOptions",
                        "-XX:+BytecodeVerificationLocal",
                        "-Xlog:disable",
                        Jvm.AGENT,
                        Jvm.AGENT,
                        Stored.class.getName()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Only="dev/verbatim/plain/*"                              | passed
            exclude=dev.verbatim.plain;include=dev.verbatim.plain.Idiom | passed
            only=dev.verbatim.plain,exclude=dev.verbatim.plain.Idiom | a class that it leaves alone
            onyl=com.acme                                            | 'onyl=com.acme' is not only=NAME
            """, quoteCharacter = '`')
    void optionsNarrowAndWiden(String options, String verdict) throws Exception {
        assertThat(Jvm.run(Jvm.AGENT + "=" + options, Waiter.class.getName()).output())
                .contains(verdict);
    }

    @Test
    void aJvmWithOtherInternalsIsRefused(@TempDir Path patch) throws Exception {
        String name = "java/util/concurrent/locks/LockSupport.class";
        ClassModel known = ClassFile.of().parse(Files.readAllBytes(Path.of(URI.create("jrt:/java.base/" + name))));
        Files.createDirectories(patch.resolve(name).getParent());
        Files.write(
                patch.resolve(name),
                ClassFile.of()
                        .transformClass(
                                known,
                                ClassTransform.dropping(part -> part instanceof MethodModel method
                                        && method.methodName().equalsString("parkUntil"))));
        Jvm refused = Jvm.run("--patch-module", "java.base=" + patch, Jvm.AGENT, Stored.class.getName());
        assertEquals(1, refused.status(), refused.output());
        assertThat(refused.output()).contains("does not know the internals", "parkUntil");
    }
}
