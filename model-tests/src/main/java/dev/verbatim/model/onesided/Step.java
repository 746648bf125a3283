package dev.verbatim.model.onesided;

import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import java.util.random.RandomGenerator;

/**
 * One thing that the ranks do. Any numbers will do that are not negative: ranks, offsets and lengths are reduced to fit the
 * {@link Shape}. A wait that has {@code interruptMicros} above 0 is interrupted after that time.
 */
public sealed interface Step {
    /** A step that needs all ranks, in step. After a loss it is left out. */
    sealed interface OfAll extends Step {}

    /** The kinds of local memory. */
    enum Memory {
        HEAP,
        UNREGISTERED,
        /** For a get, which cannot use it, this is {@code UNREGISTERED}. */
        READ_ONLY,
        REGISTERED
    }

    /** How an operation ends. */
    enum Ending {
        /** It stays in flight during the steps that follow. */
        LATER,
        AWAITED,
        BLOCKING
    }

    /** Where the memory of a window comes from. */
    enum Origin {
        ALLOCATED,
        EXPOSED,
        READ_ONLY
    }

    /** What runs short. */
    enum Lack {
        BUDGET,
        SYSTEM_LIMIT,
        WINDOW_MEMORY,
        LOCAL_MEMORY
    }

    /** The calls that wait for operations. */
    enum Waiting {
        BLOCKING,
        AWAIT,
        FENCE,
        AWAIT_ALL,
        PIN_CLOSE,
        ROOM
    }

    /** The kinds of collective call. */
    enum Meeting {
        BARRIER,
        NEW_WINDOW,
        NEW_HEAP,
        CLOSE_OF_WINDOW,
        CLOSE
    }

    /** How a rank leaves early. */
    enum Exit {
        ABORT,
        CLOSE,
        KILL,
        CRASH
    }

    /** A put of bytes that follow from the salt. */
    record Put(int origin, int target, int offset, int length, Memory source, int salt, Ending ending)
            implements Step {}

    record Get(int origin, int target, int offset, int length, Memory destination, Ending ending) implements Step {}

    record FetchAdd(int origin, int target, int offset, long addend, Memory result, Ending ending) implements Step {}

    /** A compare-and-swap that expects the word's true value if it {@code matches}, and else another. */
    record CompareSwap(
            int origin, int target, int offset, boolean matches, long replacement, Memory result, Ending ending)
            implements Step {}

    /** Waits for one of the origin's operations. */
    record Await(int origin, int pick) implements Step {}

    /** Tests one of the origin's operations until it has ended. */
    record Test(int origin, int pick) implements Step {}

    record Fence(int origin, int target) implements Step {}

    record AwaitAll(int origin) implements Step {}

    /** Makes progress until nothing is pending. */
    record Poll(int origin) implements Step {}

    /** All ranks meet, and then compare their memory with the model. */
    record Barrier() implements Step {}

    record TryLock(int origin, int lock) implements Step {}

    /** A wait for a lock, which the rival takes first unless it is -1. For -1 milliseconds, the rank's timeout applies. */
    record Lock(int origin, int lock, int rival, int millis, int interruptMicros) implements Step {}

    /** An unlock, which must throw unless the origin holds the lock. */
    record Unlock(int origin, int lock) implements Step {}

    /** All ranks at once, some times each: take a lock, read what it guards, start to rewrite that, and unlock. */
    record Contend(int lock, int rounds) implements OfAll {}

    /** All ranks free the window, whatever is in flight, and make a new one. */
    record Renew() implements Step {}

    /** A second window, of sizes that follow from the salt, is made, used and closed. */
    record Visit(Origin origin, Pinning pinning, int salt) implements OfAll {}

    /** One rank starts many small puts on a second window, and all add to one word of it. */
    record Burst(int origin, Pinning pinning, int adds) implements OfAll {}

    /** Memory is pinned, and the pin closed under a get. */
    record Pin(int origin, int length, boolean readOnly) implements OfAll {}

    /** A heap is made, and blocks are allocated, filled and freed. */
    record Carve(Sharing sharing, int calls, int salt) implements OfAll {}

    record Shortage(int origin, Lack lack, boolean gets) implements OfAll {}

    /** The origin makes calls that must be refused. */
    record Misuse(int origin, int target) implements Step {}

    /** One rank makes another collective call than the rest. */
    record Mismatch(int culprit, int usual, int odd) implements OfAll {}

    /** One rank gives a collective call a wrong argument. */
    record FailAlone(int culprit, int flaw) implements OfAll {}

    /** Another thread takes over a rank. */
    record HandOver(int rank) implements Step {}

    /** Another thread calls a rank that is inside a call. */
    record Intrude(int rank) implements Step {}

    /** A rank waits for a condition that never holds, or that {@code comesTrue} at the last moment. */
    record Watch(int rank, int millis, boolean comesTrue, int interruptMicros) implements Step {}

    /** No rank makes progress for a while. */
    record Compute(int origin, boolean forAges) implements Step {}

    /** The origin gets from a rank that never waits, and calls {@code progress} or only {@code copies}. */
    record Serve(int origin, boolean copies) implements OfAll {}

    /** The origin waits for a rank that does not answer its move. If it waits for a second, that may answer late. */
    record Miss(int origin, Waiting waiting, boolean secondAnswers, int interruptMicros) implements OfAll {}

    /** A rank does not make a collective call. The others come to it one by one, in a ring that starts at the {@code first}. */
    record StayAway(int rank, int first, Meeting meeting, Pinning pinning, int interruptMicros) implements OfAll {}

    /** A rank leaves early. One that dies may first stall until it owes the others all their credits. If it holds a lock, the first rank then asks for that. */
    record Leave(int rank, Exit exit, boolean holdsLock, boolean stallsFirst) implements Step {}

    /** All ranks close while their puts are in flight. */
    record Close() implements OfAll {}

    /** Draws a step that any provider can take quickly. */
    static Step random(RandomGenerator random) {
        return Mix.NEUTRAL.draw(random);
    }
}
