module hello {
    requires dev.verbatim.fastpath;
    requires dev.verbatim.sim;
}
