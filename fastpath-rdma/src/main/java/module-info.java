/** Endpoints and ordered message channels over RDMA. */
module dev.verbatim.fastpath {
    requires static transitive org.jspecify;
    requires transitive dev.verbatim.verbs;
    requires transitive chronicle.bytes;

    exports dev.verbatim.fastpath;

    uses dev.verbatim.fastpath.wiring.Assembler;
}
