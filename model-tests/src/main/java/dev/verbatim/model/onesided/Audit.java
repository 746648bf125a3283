package dev.verbatim.model.onesided;

import dev.verbatim.onesided.OneSided;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Has a rank recount its references, quotas and budgets. That is of use to this model alone, so it is not exported. */
final class Audit {
    private static final Method AUDIT = find();

    private Audit() {}

    static void run(OneSided world) {
        try {
            AUDIT.invoke(world);
        } catch (InvocationTargetException failed) {
            throw new AssertionError(world + " fails its audit: " + failed.getCause(), failed.getCause());
        } catch (IllegalAccessException refused) {
            throw new LinkageError("OneSided.audit cannot be called", refused);
        }
    }

    private static Method find() {
        try {
            Method audit = OneSided.class.getDeclaredMethod("audit");
            audit.setAccessible(true);
            return audit;
        } catch (NoSuchMethodException missing) {
            throw new LinkageError("model-tests and onesided must be of one release", missing);
        }
    }
}
