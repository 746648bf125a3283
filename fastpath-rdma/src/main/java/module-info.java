/** Endpoints and ordered message channels over RDMA. */
@SuppressWarnings("module") // onesided is built after this module, so the compiler cannot find it.
module dev.verbatim.fastpath {
    requires static transitive org.jspecify;
    requires transitive dev.verbatim.verbs;
    requires transitive dev.verbatim.vbuf;
    requires transitive chronicle.bytes;
    requires jdk.jfr;

    exports dev.verbatim.fastpath;
    exports dev.verbatim.fastpath.job;
    exports dev.verbatim.fastpath.text to
            dev.verbatim.onesided;
    exports dev.verbatim.fastpath.transport to
            dev.verbatim.onesided;
}
