package dev.verbatim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.profile.DeviceProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HtmlTest {
    @TempDir
    Path folder;

    private String page(Simulation sim, String title) throws IOException {
        sim.trace().writeHtml(folder.resolve("run.html"), title);
        return Files.readString(folder.resolve("run.html"));
    }

    /** Returns what a browser takes for the data: all up to the first end tag. */
    private static String data(String page) {
        int start = page.indexOf("{\"title\":");
        return page.substring(start, page.indexOf("</script", start));
    }

    private String pageWith(String text) throws IOException {
        try (Simulation sim = Simulation.create(1)) {
            sim.addHost("host");
            sim.note("host", text);
            sim.recordFailure(new AssertionError(text));
            return page(sim, text);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"</script><b>bold</b>", "<!--<script>", "\"],\\", "${x} $1 %s &amp;", "a\n\0\u2028\ud800\u00e9"})
    void titlesNotesAndFailuresStayText(String text) throws IOException {
        String page = pageWith(text);
        String plain = pageWith("plain");
        assertThat(page.replace(data(page), "")).isEqualTo(plain.replace(data(plain), ""));
        assertThat(data(page)).doesNotContain("<");

        List<String> strings = Pattern.compile("\"([^\"\\p{Cntrl}]*)\"")
                .matcher(data(page))
                .results()
                .map(string -> unescape(string.group(1)))
                .toList();
        assertThat(strings)
                .containsExactly(
                        "title",
                        text,
                        "dropped",
                        "events",
                        "0",
                        "host",
                        text,
                        "program",
                        "0",
                        "",
                        "java.lang.AssertionError: " + text,
                        "failure");
    }

    private static String unescape(String json) {
        return Pattern.compile("\\\\u(\\p{XDigit}{4})")
                .matcher(json)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }

    // Maven's resource filtering and JavaScript's template strings share a syntax.
    @ParameterizedTest
    @ValueSource(strings = {"page.html", "page.css", "layout.js", "diagram.js", "controls.js"})
    void theBuildLeavesThePageAsItWasWritten(String file) throws IOException {
        Path source = Path.of("src/main/resources/dev/verbatim/sim/render", file);
        assertThat(pageWith("plain")).contains(Files.readString(source));
    }

    @Test
    void thePageLoadsNothingAndParsesNoMarkup() throws IOException {
        assertThat(pageWith("plain"))
                .contains("default-src 'none'", "Time is virtual")
                .doesNotContain("://", "src=", "href=", "url(", "innerHTML", "insertAdjacentHTML", "eval(");
    }

    @Test
    void aPacketHasItsReceiverAndItsFlightTimeUnlessItIsLost() throws IOException {
        try (Simulation sim = EveryOpcode.simulation(DeviceProfile.strict())) {
            var _ = new EveryOpcode(sim);
            assertThat(data(page(sim, "run")))
                    .containsPattern("\"packet\",\"WRITE first\",\\d+,\"server\",\\d+]")
                    .containsPattern("\"packet\",\"SEND\",\\d+,\"server\",null]")
                    .containsPattern("\"nak\",\"NAK_SEQUENCE\",\\d+,\"client\",\\d+]")
                    .contains("\"ack\"", "\"post\"]", "\"completion\"]", "\"fault\"]");
        }
    }

    @Test
    void thePageKnowsHowManyEventsWereDropped() throws IOException {
        try (Simulation sim = Simulation.builder().traceEvents(2).build()) {
            sim.addHost("host");
            IntStream.range(0, 5).forEach(number -> sim.note("host", "note " + number));
            assertThat(data(page(sim, "run")))
                    .contains("\"dropped\":3,", "note 3", "note 4")
                    .doesNotContain("note 2");
        }
    }
}
