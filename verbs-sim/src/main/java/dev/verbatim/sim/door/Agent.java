package dev.verbatim.sim.door;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Java agent, which routes the JDK's threads, locks and clocks into the scheduler. */
public interface Agent {
    /** Null in a JVM that was started without it. */
    @Nullable
    Agent INSTALLED = find();

    /** Begins to follow one simulation. */
    Witness follow(long seed);

    /** Returns the simulated thread that is calling, if one is. */
    @Nullable
    SimulatedThread current();

    /** The agent's part in one simulation. */
    interface Witness {
        /** Begins to follow a thread, before its first turn. */
        Follower follow(SimulatedThread thread);

        /** Follows the program's code that cannot wait: that of the test's thread, and scheduled actions. */
        Follower guest();

        /** Describes the latest races. */
        List<String> remarks();

        /** Returns whether code has run that no simulation had, and so may have set static state up. */
        boolean ranNewCode();
    }

    /** Is told when a thread's turn is spent in the program. The simulator's own waits are left alone. */
    interface Follower {
        Follower NONE = new Follower() {};

        /** The given thread, which is the caller or has yet to start, runs the program from now on. */
        default void resume(Thread thread) {}

        /** The caller enters the simulator. Returns false if it was there already. */
        default boolean suspend() {
            return false;
        }

        default void end() {}

        /** Returns whether it is a pool's worker that has no task. */
        default boolean isIdleWorker() {
            return false;
        }
    }

    // The agent cannot be a service: it must be there before any class that it rewrites, whichever loader has this one.
    private static @Nullable Agent find() {
        try {
            return (Agent) Class.forName("dev.verbatim.agent.hooks.Hooks", true, null)
                    .getMethod("attach", Class.class)
                    .invoke(null, Agent.class);
        } catch (ClassNotFoundException absent) {
            return null;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "the agent does not fit this release of the simulator; use one of the same", e);
        }
    }
}
