package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Hooks;
import dev.verbatim.agent.hooks.Stage;
import dev.verbatim.sim.door.Agent;
import dev.verbatim.sim.door.SimulatedThread;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that the agent keeps of one simulation. The hooks know it for as long as it has threads. */
final class World extends Stage implements Agent.Witness {
    private static final int RECENTLY_ENDED = 4;

    final long seed;
    final Monitors monitors;
    final Pauses pauses;
    final Twins twins = new Twins();
    final IdentityHashes hashes;

    // By number, since hashing a thread would call the hooks.
    private final Map<Long, ProgramThread> threads = new HashMap<>();
    private final ArrayDeque<Thread> ended = new ArrayDeque<>();
    private int started;

    World(long seed) {
        this.seed = seed;
        this.monitors = new Monitors(mix(seed));
        this.pauses = new Pauses(seed);
        this.hashes = new IdentityHashes(seed);
    }

    /** Scrambles a number, so that neighbours give unrelated results. */
    static long mix(long value) {
        long bits = (value ^ value >>> 32) * 0xD6E8_FEB8_6659_FD93L + 1;
        bits = (bits ^ bits >>> 32) * 0xD6E8_FEB8_6659_FD93L;
        return bits ^ bits >>> 32;
    }

    @Override
    public Agent.Follower follow(SimulatedThread door) {
        if (threads.isEmpty()) {
            Hooks.open(this);
        }
        ProgramThread thread = new ProgramThread(this, door, ++started);
        threads.put(door.javaThread().threadId(), thread);
        return thread;
    }

    void onEnd(ProgramThread thread) {
        threads.remove(thread.door.javaThread().threadId());
        ended.add(thread.door.javaThread());
        if (ended.size() > RECENTLY_ENDED) {
            ended.remove();
        }
        if (threads.isEmpty()) {
            Hooks.close(this);
        }
    }

    @Override
    public Agent.Follower guest() {
        return new Agent.Follower() {
            @Override
            public void resume(Thread thread) {
                simulated = null;
                running = thread;
            }

            @Override
            public boolean suspend() {
                return leave();
            }
        };
    }

    boolean leave() {
        boolean was = running != null;
        running = null;
        simulated = null;
        return was;
    }

    @Override
    public @Nullable ProgramThread find(Thread thread) {
        return threads.get(thread.threadId());
    }

    @Override
    public boolean hasEnded(Thread thread) {
        return ended.contains(thread);
    }

    @Override
    public Object enterAsGuest(Object monitor) {
        return monitors.enterAsGuest(monitor);
    }

    @Override
    public Object exitAsGuest(Object monitor) {
        return monitors.exitAsGuest(monitor);
    }

    @Override
    public boolean signal(Object monitor, boolean all) {
        boolean really = Thread.holdsLock(monitor);
        boolean held = really || holds(monitor);
        if (held) {
            monitors.signal(monitor, all);
        }
        return held && !really;
    }

    @Override
    public boolean holds(Object monitor) {
        return monitors.holds(monitor, (ProgramThread) simulated);
    }

    @Override
    public List<String> remarks() {
        return pauses.describeRaces();
    }

    @Override
    public boolean ranNewCode() {
        return pauses.reachedNewSite;
    }
}
