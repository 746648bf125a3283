/** Registered memory: a pool of buffers, a registration cache, and a budget of pinned bytes that they share. */
@SuppressWarnings("module") // The fast path is built after this module, so the compiler cannot find it.
module dev.verbatim.vbuf {
    requires transitive dev.verbatim.verbs;
    requires transitive chronicle.bytes;
    requires transitive chronicle.core;
    requires static transitive org.jspecify;
    requires jdk.jfr;

    exports dev.verbatim.vbuf;
    exports dev.verbatim.vbuf.cache;
    exports dev.verbatim.vbuf.bytes to
            dev.verbatim.fastpath;
}
