/** Put, get, atomics and locks on the memory of other ranks. */
module dev.verbatim.onesided {
    requires static transitive org.jspecify;
    requires transitive dev.verbatim.fastpath;
    requires jdk.jfr;

    exports dev.verbatim.onesided;
}
