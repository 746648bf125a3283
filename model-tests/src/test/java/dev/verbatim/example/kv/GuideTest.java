package dev.verbatim.example.kv;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GuideTest {
    private static final Path GUIDE = Path.of("../docs/key-value-guide.md");
    private static final Path SOURCES = Path.of("src/test/java/dev/verbatim/example/kv");

    @Test
    void everySnippetOfTheGuideStandsInTheTestedSource() throws IOException {
        List<String> sources = new ArrayList<>();
        try (Stream<Path> files = Files.list(SOURCES)) {
            for (Path file : files.toList()) {
                sources.add(withoutLayout(Files.readString(file)));
            }
        }
        List<String> snippets = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(GUIDE))
                .results()
                .map(snippet -> withoutLayout(snippet.group(1)))
                .toList();

        assertThat(snippets).isNotEmpty();
        assertThat(snippets)
                .filteredOn(snippet -> sources.stream().noneMatch(source -> source.contains(snippet)))
                .as("snippets that are in no source file")
                .isEmpty();
    }

    private static String withoutLayout(String code) {
        return code.strip().replaceAll("\\s+", " ");
    }
}
