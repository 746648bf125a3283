/** Registered memory: a pool of buffers, a registration cache, and a budget of pinned bytes that they share. */
module dev.verbatim.vbuf {
    requires transitive dev.verbatim.verbs;
    requires transitive chronicle.bytes;
    requires transitive chronicle.core;
    requires static transitive org.jspecify;
    requires jdk.jfr;

    exports dev.verbatim.vbuf;
    exports dev.verbatim.vbuf.bytes;
    exports dev.verbatim.vbuf.cache;
}
