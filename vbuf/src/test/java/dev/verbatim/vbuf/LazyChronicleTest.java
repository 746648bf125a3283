package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.vbuf.bytes.BytesView;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import java.lang.foreign.Arena;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LazyChronicleTest {
    @Test
    void chronicleIsNotLoadedUntilAViewIsAskedFor() throws Exception {
        URL[] library = Stream.of(Host.class, Vbuf.class, getClass())
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader withoutChronicle = new URLClassLoader(library, ClassLoader.getPlatformClassLoader())) {
            Callable<?> user = (Callable<?>) withoutChronicle
                    .loadClass(User.class.getName())
                    .getConstructor()
                    .newInstance();
            Runnable askForView = (Runnable) user.call();
            assertThatThrownBy(askForView::run)
                    .isInstanceOf(NoClassDefFoundError.class)
                    .hasMessageContaining("net/openhft");
        }
    }

    /** Uses a pool in every way but {@code bytes()}, and returns that call. */
    public static final class User implements Callable<Runnable> {
        @Override
        public Runnable call() {
            new BytesView(true).revoke();
            VbufPool pool = VbufPool.builder(stub(Host.class), List.of(stub(ProtectionDomain.class)))
                    .maxVbufs(1)
                    .build();
            pool.acquire(Role.SEND).contentBytes(8).release();
            Vbuf vbuf = pool.acquire(Role.SEND);
            vbuf.segment().fill((byte) vbuf.hexDump().length());
            // A method reference would load the result type here.
            return () -> vbuf.bytes();
        }

        /** Mockito is out of that loader's reach. */
        private static <T> T stub(Class<T> type) {
            return type.cast(Proxy.newProxyInstance(
                    type.getClassLoader(), new Class<?>[] {type}, (_, method, _) -> switch (method.getName()) {
                        case "checksHazards" -> true;
                        case "openArena" -> Arena.ofAuto();
                        default -> stub(method.getReturnType());
                    }));
        }
    }
}
