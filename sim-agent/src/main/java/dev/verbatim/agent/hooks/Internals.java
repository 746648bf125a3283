package dev.verbatim.agent.hooks;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import org.jspecify.annotations.Nullable;

/** What the agent needs of the JVM beyond its API. */
public final class Internals {
    // The header of an object in HotSpot 25, with and without compact headers.
    private static final int HASH_SHIFT = 11;
    private static final long HASH_BITS = 0x7FFF_FFFFL;
    private static final long INFLATED = 0b10;

    private static final Object UNSAFE = call("jdk.internal.misc.Unsafe", "getUnsafe");
    private static final MethodHandle GET_LONG = unsafe("getLongVolatile", long.class, Object.class, long.class);
    private static final MethodHandle SET_LONG =
            unsafe("compareAndSetLong", boolean.class, Object.class, long.class, long.class, long.class);
    private static final MethodHandle ALLOCATE = unsafe("allocateInstance", Object.class, Class.class);
    private static final MethodHandle START = method("java.lang.Thread", "start0", Thread.class, void.class);
    private static final MethodHandle SUBMIT =
            method("java.lang.VirtualThread", "externalSubmitRunContinuationOrThrow", Thread.class, void.class);
    private static final MethodHandle JOIN =
            method("java.lang.VirtualThread", "joinNanos", Thread.class, boolean.class, long.class);
    private static final MethodHandle INTERRUPT = method("java.lang.Thread", "setInterrupt", Thread.class, void.class);
    private static final MethodHandle OWNER = method(
            "java.util.concurrent.locks.AbstractOwnableSynchronizer",
            "getExclusiveOwnerThread",
            Object.class,
            Thread.class);
    private static final MethodHandle MONITORS =
            method("java.lang.LiveStackFrame", "getMonitors", Object.class, Object[].class);
    private static final StackWalker LIVE_FRAMES = (StackWalker) call("java.lang.LiveStackFrame", "getStackWalker");

    private Internals() {}

    /** Throws unless an object's identity hash lies where it is expected, locked or not. */
    public static void check() {
        Object probe = new Object();
        Object locked = new Object();
        setHash(probe, 42);
        boolean known = System.identityHashCode(probe) == 42;
        synchronized (locked) {
            known = known && System.identityHashCode(locked) == (header(locked) >>> HASH_SHIFT & HASH_BITS);
        }
        if (!known) {
            throw new IllegalStateException("its objects have another header");
        }
    }

    /** Returns whether an object has no identity hash yet, and can be given one. */
    public static boolean lacksHash(Object object) {
        return lacksHash(header(object));
    }

    private static boolean lacksHash(long header) {
        return (header & (HASH_BITS << HASH_SHIFT | INFLATED)) == 0;
    }

    /** Gives an object its identity hash, as the JVM would, unless it has one. So all code sees the same, for good. */
    public static void setHash(Object object, long hash) {
        long bits = Math.max(1, hash & HASH_BITS) << HASH_SHIFT;
        try {
            for (long header = header(object); lacksHash(header); header = header(object)) {
                var _ = (boolean) SET_LONG.invokeExact(object, 0L, header, header | bits);
            }
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private static long header(Object object) {
        try {
            return (long) GET_LONG.invokeExact(object, 0L);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Takes the step of {@code Thread.start} that the agent has put off. */
    public static void start(Thread thread) {
        try {
            if (thread.isVirtual()) {
                SUBMIT.invokeExact(thread);
            } else {
                START.invokeExact(thread);
            }
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static boolean joinVirtual(Thread thread, long nanos) throws InterruptedException {
        try {
            return (boolean) JOIN.invokeExact(thread, nanos);
        } catch (InterruptedException e) {
            throw e;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Sets the flag alone, without what an override of {@code interrupt} would add. */
    public static void setInterrupted(Thread thread) {
        try {
            INTERRUPT.invokeExact(thread);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static @Nullable Thread ownerOf(AbstractOwnableSynchronizer lock) {
        try {
            return (Thread) OWNER.invokeExact((Object) lock);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Returns how many monitors the caller holds, counting each entry. */
    public static int monitorsHeld() {
        return LIVE_FRAMES.walk(frames -> frames.mapToInt(Internals::monitorsOf).sum());
    }

    private static int monitorsOf(StackWalker.StackFrame frame) {
        try {
            // An interpreted frame also lists those that it has left, as nulls.
            return (int) Arrays.stream((Object[]) MONITORS.invokeExact((Object) frame))
                    .filter(Objects::nonNull)
                    .count();
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Returns an object of the first one's class, with the fields of the second, of a superclass, and the rest of its own. */
    public static Object graft(Object original, Object base) {
        try {
            Object copy = (Object) ALLOCATE.invokeExact(original.getClass());
            for (Class<?> type = original.getClass(); type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())) {
                        field.setAccessible(true);
                        field.set(copy, field.get(type.isInstance(base) ? base : original));
                    }
                }
            }
            return copy;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Makes a second object of a class that has meant to have only one. */
    public static Object construct(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** Returns another pool that, like the common one, cannot be shut down. */
    public static ForkJoinPool newCommonPool(int parallelism) {
        try {
            Constructor<ForkJoinPool> common = ForkJoinPool.class.getDeclaredConstructor(byte.class);
            common.setAccessible(true);
            ForkJoinPool pool = common.newInstance((byte) 0);
            Field field = ForkJoinPool.class.getDeclaredField("parallelism");
            field.setAccessible(true);
            field.setInt(pool, parallelism);
            return pool;
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static Method declared(String type, String name, Class<?>... parameters)
            throws ReflectiveOperationException {
        Method method = Class.forName(type).getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method;
    }

    private static Object call(String type, String name) {
        try {
            return declared(type, name).invoke(null);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static MethodHandle method(
            String type, String name, Class<?> receiver, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup()
                    .unreflect(declared(type, name, parameters))
                    .asType(MethodType.methodType(result, receiver, parameters));
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static MethodHandle unsafe(String name, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().bind(UNSAFE, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException same ? same : new IllegalStateException(thrown);
    }
}
