package dev.verbatim.ibverbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Provider;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NativeProviderTest {
    @Test
    void isFoundAsAServiceAndIsNoSimulator() {
        assertThat(ServiceLoader.load(Provider.class)).singleElement().satisfies(provider -> {
            assertThat(provider.name()).isEqualTo("native");
            assertThat(provider.isSimulated()).isFalse();
        });
    }

    @ParameterizedTest
    @CsvSource({"Mac OS X,aarch64", "Windows 11,amd64", "Linux,s390x", "Linux,i386"})
    void anotherPlatformIsRefusedByName(String system, String architecture) {
        assertThatThrownBy(() -> NativeProvider.requireSupportedPlatform(system, architecture))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining(system + " on " + architecture);
    }

    @Test
    void aProbeGivesAVerdictWhateverTheMachineHas() {
        assertThat(Verbs.probe(HostOptions.defaults())).singleElement().satisfies(result -> {
            assertThat(result.provider()).isEqualTo("native");
            assertThat(result.reason()).isNotBlank();
        });
    }
}
