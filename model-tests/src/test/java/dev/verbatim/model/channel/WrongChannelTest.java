package dev.verbatim.model.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The chains must be able to fail: each defect is planted between an endpoint and its user's handler. */
@SuppressWarnings("CheckReturnValue") // These programs are careless on purpose.
class WrongChannelTest {
    enum Defect {
        LOSES_A_MESSAGE,
        DELIVERS_TWICE,
        NEVER_RETURNS_A_CREDIT,
        NEVER_SAYS_WRITABLE,
        COMPLETES_A_SEND_TWICE,
        HIDES_A_FAILURE
    }

    @ParameterizedTest
    @EnumSource
    void aDefectIsCaught(Defect defect) {
        assertThatThrownBy(() -> runChains(defect, 40))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("the model allows");
    }

    @Test
    void theWrapperAloneIsNotBlamed() {
        assertThat(runChains(null, 5)).contains(ChannelOutcome.ENDED_IN_ORDER);
    }

    private static Set<ChannelOutcome> runChains(Defect defect, int count) {
        Set<ChannelOutcome> reached = EnumSet.noneOf(ChannelOutcome.class);
        for (int seed = 0; seed < count; seed++) {
            RandomGenerator random = new SplittableRandom(seed);
            ChannelSetup setup = ChannelSetup.draw(random);
            try (Simulation sim = Simulation.create(seed)) {
                Host a = sim.addHost("a", DeviceProfile.strict(), 2);
                Host b = sim.addHost("b", DeviceProfile.strict(), 2);
                Endpoint wrong = wrap(Endpoint.open(b, setup.b().config(b)), defect);
                ChannelChain chain = new ChannelChain(Endpoint.open(a, setup.a().config(a)), wrong, setup.links());
                for (int link = 0; link < 50; link++) {
                    ChannelActions.draw(random).forEach(chain::apply);
                }
                chain.finish();
                reached.addAll(chain.reached());
            }
        }
        return reached;
    }

    private static Endpoint wrap(Endpoint real, Defect defect) {
        return proxy(Endpoint.class, (_, method, arguments) -> {
            for (int i = 0; arguments != null && i < arguments.length; i++) {
                if (arguments[i] instanceof EventHandler handler) {
                    arguments[i] = distort(handler, defect);
                }
            }
            return call(real, method, arguments);
        });
    }

    private static EventHandler distort(EventHandler handler, Defect defect) {
        return proxy(EventHandler.class, (_, method, arguments) -> {
            boolean chosen = !(arguments[0] instanceof Message message) || message.tag() % 16 == 0;
            switch (chosen ? defect + " " + method.getName() : "") {
                case "LOSES_A_MESSAGE onMessage", "NEVER_SAYS_WRITABLE onWritable" -> {
                    return null;
                }
                case "DELIVERS_TWICE onMessage", "COMPLETES_A_SEND_TWICE onSendComplete" ->
                    call(handler, method, arguments);
                case "NEVER_RETURNS_A_CREDIT onMessage" -> ((Message) arguments[0]).retain();
                case "HIDES_A_FAILURE onClosed" -> arguments[1] = null;
                default -> {}
            }
            return call(handler, method, arguments);
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
