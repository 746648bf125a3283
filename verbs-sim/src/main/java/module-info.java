/** A deterministic simulator of hosts, HCAs and a fabric, and the provider {@code sim}. */
module dev.verbatim.sim {
    requires transitive dev.verbatim.verbs;
    requires static transitive org.jspecify;

    exports dev.verbatim.sim;
    exports dev.verbatim.sim.profile;

    provides dev.verbatim.verbs.Provider with
            dev.verbatim.sim.machine.SimProvider;
}
