/**
 * The provider {@code native}: libibverbs and librdmacm through the foreign function API, on 64-bit Linux. It exports
 * nothing; run with {@code --enable-native-access=dev.verbatim.ibverbs}.
 */
module dev.verbatim.ibverbs {
    requires dev.verbatim.verbs;
    requires static org.jspecify;

    provides dev.verbatim.verbs.Provider with
            dev.verbatim.ibverbs.NativeProvider;
}
