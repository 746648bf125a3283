package dev.verbatim.ibverbs.abi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class InlineCacheTest {
    @Test
    @SuppressWarnings("restricted") // All three functions take and return an int.
    void eachCallReachesItsOwnFunctionWhetherBoundOrNot() throws Throwable {
        InlineCache cache =
                new InlineCache(Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_INT)));
        MethodHandle invoker = cache.invoker();
        cache.bind(address("toupper"));
        cache.bind(address("tolower"));

        assertThat((int) invoker.invokeExact(address("toupper"), (int) 'a')).isEqualTo('A');
        assertThat((int) invoker.invokeExact(address("tolower"), (int) 'B')).isEqualTo('b');
        assertThat((int) invoker.invokeExact(address("abs"), -3)).isEqualTo(3);
    }

    private static long address(String function) {
        return Library.C.find(function).orElseThrow().address();
    }
}
