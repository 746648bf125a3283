package dev.verbatim.ibverbs.system;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.Libc;
import org.junit.jupiter.api.Test;

class FailuresTest {
    @Test
    void anObjectOfARemovedDeviceCountsAsDestroyed() {
        assertThatCode(() -> Failures.checkDestroyed("close a queue pair", new Result(Libc.EIO, 0)))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> Failures.checkDestroyed("close a queue pair", new Result(Libc.EBUSY, 0)))
                .hasMessageContaining("close what uses it first");
    }
}
