package dev.verbatim.ibverbs.abi;

import static dev.verbatim.ibverbs.abi.Libc.EINVAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.testsupport.CHeaders;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class CFunctionTest {
    @Test
    void aFailedCallCarriesItsErrno() {
        Result result = Libc.EVENTFD.call(0, -1);

        assertThat(result.value()).isEqualTo(-1);
        assertThat(result.error()).isEqualTo(EINVAL);
    }

    @ParameterizedTest
    @CsvSource({"0,5,0", "12,5,12", "-12,5,12", "-1,5,5", "-1,0,1"})
    void everyConventionYieldsThePositiveErrorNumber(long returned, int errno, int error) {
        assertThat(new Result(returned, errno).error()).isEqualTo(error);
    }

    @Test
    void aMissingLibraryNamesItsPackages() {
        Library missing = new Library("libverbatim-absent.so.1", "for-debian", "for-fedora", null);

        assertThat(missing.load().orElseThrow())
                .contains("libverbatim-absent.so.1", "install for-debian", "for-fedora");
        assertThat(CFunction.exported(missing, "int f(void)").isPresent()).isFalse();
    }

    @Test
    void everyPrototypeHasADescriptorWithItsOwnArity() throws IllegalAccessException {
        for (Class<?> declarations : List.of(Ibv.class, Rdma.class, Libc.class)) {
            for (var field : declarations.getFields()) {
                if (field.get(null) instanceof CFunction function) {
                    int arity = function.cType().endsWith("(void)")
                            ? 0
                            : function.cType().split(",", -1).length;
                    assertThat(function.descriptor().argumentLayouts())
                            .as(function.name())
                            .hasSize(arity);
                }
            }
        }
    }

    @Test
    void theHeaderCheckFindsEachKindOfDeclaration() throws Exception {
        assertThat(CHeaders.claims(Struct.class, HeaderCheck::claims))
                .contains(
                        "sizeof(struct ibv_wc) == 48",
                        "offsetof(struct rdma_conn_param, qp_num) == 16",
                        "IBV_SEND_INLINE == 8",
                        "__builtin_types_compatible_p(__typeof__(close), int (int))");
    }
}
