package dev.verbatim.cli.mutant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.model.fuzz.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The quick half of scripts/mutants: a change to a library must not leave a mutant behind. */
class MutantsTest {
    private static final Path ROOT = Path.of("..");

    static List<Mutant> mutants() throws IOException {
        return Mutant.all(ROOT);
    }

    @ParameterizedTest
    @MethodSource("mutants")
    void eachStillApplies(Mutant mutant) throws IOException {
        Map<String, String> patched = mutant.apply(ROOT);

        assertThat(patched).isNotEmpty();
        for (Map.Entry<String, String> source : patched.entrySet()) {
            assertThat(source.getValue()).isNotEqualTo(Files.readString(ROOT.resolve(source.getKey())));
        }
        assertThat(Stream.of(Target.values()).map(Target::label)).contains(mutant.target());
    }

    @Test
    void anEditIgnoresLayout() {
        Mutant.Edit edit = Mutant.parse("one", "Title\n@ A.java\n- a.b(c);\n+ $1;\n")
                .edits()
                .getFirst();

        assertThat(edit.applyTo("{ a\n    .b( c ); }")).isEqualTo("{ $1; }");
    }

    @ParameterizedTest
    @ValueSource(strings = {"b();", "a(); a();"})
    void anEditNeedsExactlyOneMatch(String source) {
        assertThatThrownBy(() -> new Mutant.Edit("A.java", "a();", "").applyTo(source))
                .hasMessageContainingAll("A.java", "needs 1");
    }
}
