package dev.verbatim.model.pool;

/** A kind of step of a {@link PoolChain}. Any may follow any other: one that makes no sense at that point does nothing. */
public enum PoolAction {
    ACQUIRE(120),
    ACQUIRE_MANY(10),
    RELEASE(100),
    LOOK_UP(50),
    DESCRIBE(20),
    SEND(10),
    POST(50),
    USE_VIEW(40),
    USE_RING_SLOT(5),
    USE_STALE_VBUF(40),
    MISUSE_POOL(5),
    CHECKPOINT(40),
    WAIT(30),
    RACE_ON_POOL(8),
    CLOSE_POOL(12),
    REGISTER(160),
    UNREGISTER(60),
    CARRY(20),
    MANAGE_CACHE(60),
    REPLACE_MEMORY(25),
    FLOOD_WITH_BAD_MEMORY(1),
    MISUSE_CACHE(15),
    RACE_ON_CACHE(8),
    CLOSE_CACHE(8),
    PIN_BLOCK(20),
    USE_BLOCK(30),
    SHARE_BUDGET(15),
    MISUSE_BUDGET(2),
    BAD_SETTING(5),
    LEND_VIEW(5),
    COPY_BYTES(5);

    private final int weight;

    PoolAction(int weight) {
        this.weight = weight;
    }

    /** Returns how common it usually is, beside the others. */
    public int weight() {
        return weight;
    }
}
