/** RDMA verbs for Java: the API, its common checks, and the interfaces that providers implement. */
module dev.verbatim.verbs {
    requires static transitive org.jspecify;

    exports dev.verbatim.verbs;
    exports dev.verbatim.verbs.checked;
    exports dev.verbatim.verbs.provider;

    uses dev.verbatim.verbs.Provider;
}
