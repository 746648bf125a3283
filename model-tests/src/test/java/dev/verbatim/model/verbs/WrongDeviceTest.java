package dev.verbatim.model.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The chains must be able to fail: each defect is planted in a wrapper around a simulated device. */
class WrongDeviceTest {
    private static final int CHAINS = 200;

    enum Defect {
        GRANTS_EVERY_RIGHT,
        IGNORES_QUEUE_PAIR_RIGHTS,
        IGNORES_FENCES,
        SIGNALS_EVERY_REQUEST,
        SWAPS_IMMEDIATE_BYTES,
        ADDS_ONE_TOO_MANY,
        WRITES_ONE_BYTE_OFF,
        WIDENS_WINDOWS,
        OVERSTATES_WHAT_IT_TOOK,
        /** One of Soft-RoCE's deviations, on a device that is not known for it. */
        HAS_NO_SQE_STATE
    }

    @ParameterizedTest
    @EnumSource
    void aDefectIsCaught(Defect defect) {
        assertThatThrownBy(() -> runChains(defect, CHAINS))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("the model allows");
    }

    @Test
    void theWrapperAloneIsNotBlamed() {
        assertThat(runChains(null, 20)).contains(VerbsOutcome.RC_DELIVERY, VerbsOutcome.WINDOW_ACCESS);
    }

    private static Set<VerbsOutcome> runChains(Defect defect, int count) {
        Set<VerbsOutcome> reached = EnumSet.noneOf(VerbsOutcome.class);
        for (int seed = 0; seed < count; seed++) {
            try (Simulation sim =
                    Simulation.builder().seed(seed).hazardChecks(false).build()) {
                Device a = wrap(Device.class, sim.addHost("a").openDevice(), defect);
                Device b = wrap(Device.class, sim.addHost("b").openDevice(), defect);
                VerbsChain chain = new VerbsChain(a, b, Set.of(), false);
                RandomGenerator random = new SplittableRandom(seed);
                for (int link = 0; link < 30; link++) {
                    VerbsActions.draw(random).forEach(chain::apply);
                }
                chain.finish();
                reached.addAll(chain.reached());
            }
        }
        return reached;
    }

    private static <T> T wrap(Class<T> type, Object real, Defect defect) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Wrapper(real, defect)));
    }

    private record Wrapper(Object real, Defect defect) implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
            Object[] arguments = given == null ? new Object[0] : given;
            for (int i = 0; i < arguments.length; i++) {
                if (arguments[i] instanceof Proxy wrapped) {
                    arguments[i] = ((Wrapper) Proxy.getInvocationHandler(wrapped)).real;
                }
            }
            distort(method.getName(), arguments);
            Object result;
            try {
                result = method.invoke(real, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            if (defect == Defect.HAS_NO_SQE_STATE && result == QueuePairState.SQE) {
                return QueuePairState.ERR;
            }
            if (defect == Defect.OVERSTATES_WHAT_IT_TOOK
                    && method.getName().equals("post")
                    && arguments[0] instanceof SendBatch rest) {
                return (int) result + rest.size();
            }
            Class<?> type = method.getReturnType();
            return List.of(ProtectionDomain.class, QueuePair.class, SendBatch.class)
                            .contains(type)
                    ? wrap(type, result, defect)
                    : result;
        }

        private void distort(String method, Object[] arguments) {
            switch (defect + " " + method) {
                case "GRANTS_EVERY_RIGHT register" -> {
                    if (((Set<?>) arguments[1]).contains(Access.LOCAL_WRITE)) {
                        arguments[1] = Access.setOf(Access.values());
                    }
                }
                case "IGNORES_QUEUE_PAIR_RIGHTS modify" -> {
                    if (arguments[0] instanceof Transition step && step.access().isPresent()) {
                        arguments[0] = step.access(Access.setOf(Access.values()));
                    }
                }
                case "IGNORES_FENCES flags" ->
                    arguments[0] = SendFlags.FENCE.equals(arguments[0]) ? SendFlags.UNSIGNALED : arguments[0];
                case "SIGNALS_EVERY_REQUEST flags" -> arguments[0] = ((SendFlags) arguments[0]).and(SendFlags.SIGNALED);
                case "SWAPS_IMMEDIATE_BYTES immediate" -> arguments[0] = Integer.reverseBytes((int) arguments[0]);
                case "ADDS_ONE_TOO_MANY fetchAdd" -> arguments[3] = (long) arguments[3] + 1;
                case "WRITES_ONE_BYTE_OFF write" -> {
                    RemoteRegion remote = (RemoteRegion) arguments[1];
                    arguments[1] = new RemoteRegion(remote.address() & ~1, remote.length(), remote.key());
                }
                case "WIDENS_WINDOWS bind" -> {
                    arguments[3] = 0L;
                    arguments[4] = (long) Buffer.REGION_BYTES;
                }
                default -> {}
            }
        }
    }
}
