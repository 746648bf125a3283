package dev.verbatim.fastpath;

import java.util.Map;

/** The live counters of an endpoint or a channel. Any thread may read them, also after closing; values may lag. */
public interface Counters {
    /** Returns one value; 0 for a counter that does not apply. */
    long get(Counter counter);

    /** Returns the values that apply, by {@linkplain Counter#label() name}, in the order of {@link Counter}. */
    Map<String, Long> snapshot();
}
