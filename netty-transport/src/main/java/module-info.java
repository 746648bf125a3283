/** Netty's socket channels over RDMA. */
module dev.verbatim.netty {
    requires static transitive org.jspecify;
    requires transitive dev.verbatim.fastpath;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;

    exports dev.verbatim.netty;
}
