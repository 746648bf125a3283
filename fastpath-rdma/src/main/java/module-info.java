/** Endpoints and ordered message channels over RDMA. */
module dev.verbatim.fastpath {
    requires static transitive org.jspecify;
    requires transitive dev.verbatim.verbs;
    requires transitive dev.verbatim.vbuf;
    requires transitive chronicle.bytes;
    requires jdk.jfr;

    exports dev.verbatim.fastpath;
    exports dev.verbatim.fastpath.job;
}
