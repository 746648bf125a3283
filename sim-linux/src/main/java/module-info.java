/**
 * Runs unmodified programs of libibverbs and librdmacm on the simulator, on 64-bit Linux. Run with {@code
 * --enable-native-access=dev.verbatim.linux}.
 */
module dev.verbatim.linux {
    requires transitive dev.verbatim.sim;
    requires static transitive org.jspecify;

    exports dev.verbatim.linux;
}
