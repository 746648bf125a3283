package dev.verbatim.onesided;

/** When the memory of a window is pinned. */
public enum Pinning {
    /** All of it, for as long as the window lives. Its owner takes no part in any access. */
    WHOLE,

    /**
     * Region by region as peers ask for it, within a budget, so the window can be far larger than what may be pinned. An
     * access to a region that its origin does not hold needs the owner to make {@linkplain OneSided#progress() progress}.
     */
    ON_DEMAND
}
