package dev.verbatim.ibverbs.device;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Guards what the documentation of {@code Memory} asks for, which an innocent clean-up would undo. */
class InliningTest {
    // HotSpot's FreqInlineSize.
    private static final int MOST_BYTES_INLINED = 325;

    @ParameterizedTest
    @CsvSource({"PlainRequest,postInline", "RequestChain,postReceives"})
    void aMethodThatFillsARequestIsCompiledByItself(String type, String name) throws IOException {
        try (InputStream file = PlainRequest.class.getResourceAsStream(type + ".class")) {
            assertThat(ClassFile.of().parse(file.readAllBytes()).methods())
                    .filteredOn(method -> method.methodName().equalsString(name))
                    .singleElement()
                    .satisfies(method -> assertThat(method.findAttribute(Attributes.code())
                                    .orElseThrow()
                                    .codeLength())
                            .isGreaterThan(MOST_BYTES_INLINED));
        }
    }
}
