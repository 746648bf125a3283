/** RDMA verbs for Java: the API, its common checks, and the interfaces that providers implement. */
@SuppressWarnings("module") // They are built after this module, so the compiler cannot find them.
module dev.verbatim.verbs {
    requires static transitive org.jspecify;

    exports dev.verbatim.verbs;
    exports dev.verbatim.verbs.checked;
    exports dev.verbatim.verbs.provider;
    exports dev.verbatim.verbs.inspect to
            dev.verbatim.sim,
            dev.verbatim.linux,
            dev.verbatim.vbuf,
            dev.verbatim.fastpath,
            dev.verbatim.onesided;
    exports dev.verbatim.verbs.kernel to
            dev.verbatim.ibverbs,
            dev.verbatim.linux;

    uses dev.verbatim.verbs.Provider;
}
