package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.verbs.VerbsException;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the user's code throws, no channel is left waiting for ever. */
class CallbackFailureTest {
    private static final int LARGE = 50_000;

    static Stream<Throwable> throwables() {
        return Stream.of(
                new AssertionError("an error"),
                new IOException("a checked exception, as Kotlin throws them"),
                new VerbsException(VerbsException.Reason.WORK_FAILED, "one that the device could have thrown"));
    }

    @ParameterizedTest
    @MethodSource("throwables")
    void aLandingThatThrowsFailsItsChannelAlone(Throwable thrown) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            Pair other = rig.connect(pair.client(), pair.server());
            pair.server().endpoint.setLanding((channel, _, _) -> channel.equals(pair.in()) ? raise(thrown) : null);

            rig.send(pair.out(), 1, LARGE);
            rig.send(other.out(), 0, LARGE);
            rig.settle();

            ChannelException failure = pair.in().failure().orElseThrow();
            assertThat(failure.kind()).isEqualTo(Kind.LOCAL_FAILURE);
            assertThat(failure).hasMessageContaining("Landing").cause().isSameAs(thrown);
            assertThat(pair.client().events).contains("failed 1", "sent 0");
            pair.server().assertReceived(LARGE);
        }
    }

    @ParameterizedTest
    @MethodSource("throwables")
    void anAllocatorThatThrowsCountsAsOutOfMemory(Throwable thrown) {
        AtomicBoolean broken = new AtomicBoolean();
        EndpointConfig config = Rig.SMALL.allocator((arena, bytes) ->
                broken.get() ? raise(thrown) : Allocator.standard().allocate(arena, bytes));
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(config);
            broken.set(true);
            pair.server().retainEverything();

            for (int tag = 0; tag < 30; tag++) {
                rig.send(pair.out(), tag, 3000);
                rig.settle();
            }

            pair.server().assertReceivedEach(30, 3000);
            assertThat(pair.server().count(Counter.RINGS)).isZero();
            assertThatThrownBy(() -> rig.add("late", config))
                    .isInstanceOf(VerbsException.class)
                    .rootCause()
                    .isSameAs(thrown);
            assertThat(rig.sim.usage("late").openObjects()).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource("throwables")
    void aHandlerThatThrowsUsesUpOneMessage(Throwable thrown) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            pair.server().reaction = message -> {
                if (message.tag() == 0) {
                    raise(thrown);
                }
            };
            rig.send(pair.out(), 0, LARGE);
            rig.send(pair.out(), 1, 8);

            assertThatThrownBy(rig::settle).isSameAs(thrown);
            rig.settle();

            pair.server().assertReceived(LARGE, 8);
        }
    }

    @Test
    void anErrorFromASourceThatIsBeingCopiedFailsItsChannel() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            AtomicBoolean broken = new AtomicBoolean();
            Error thrown = new InternalError("a fault in a mapped file");
            var _ = pair.out().trySend(0, breakable(broken, thrown), 7);
            broken.set(true);

            assertThatThrownBy(rig::settle).isSameAs(thrown);
            rig.settle();

            assertThat(pair.client().events).endsWith("failed 7", "closed LOCAL_FAILURE");
        }
    }

    @Test
    void aSendThatAnotherChannelsErrorCutsShortFreesItsSource() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            Pair other = rig.connect(pair.client(), pair.server());
            AtomicBoolean broken = new AtomicBoolean();
            Error thrown = new InternalError("a fault in a mapped file");
            var _ = pair.out().trySend(0, breakable(broken, thrown), 7);
            pair.client().polled = false;
            rig.settle();
            broken.set(true);

            assertThatThrownBy(() -> other.out().send(0, rig.arena.allocate(LARGE)))
                    .isSameAs(thrown);

            assertThat(other.out().state()).isEqualTo(Channel.State.CLOSED);
        }
    }

    private static Bytes<?> breakable(AtomicBoolean broken, Error thrown) {
        Bytes<?> content = Bytes.wrapForRead(new byte[LARGE]);
        return (Bytes<?>) Proxy.newProxyInstance(
                Bytes.class.getClassLoader(), new Class<?>[] {Bytes.class}, (_, method, arguments) -> {
                    if (broken.get()) {
                        throw thrown;
                    }
                    return method.invoke(content, arguments);
                });
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // To throw a checked exception undeclared.
    private static <R, T extends Throwable> R raise(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
