/** A deterministic simulator of hosts, HCAs and a fabric, its fuzzer, and the provider {@code sim}. */
@SuppressWarnings("module") // They are built after this module, so the compiler cannot find them.
module dev.verbatim.sim {
    requires transitive dev.verbatim.verbs;
    requires static transitive org.jspecify;
    requires static net.jqwik.api;
    requires static org.junit.jupiter.api;

    exports dev.verbatim.sim;
    exports dev.verbatim.sim.fault;
    exports dev.verbatim.sim.jqwik;
    exports dev.verbatim.sim.junit;
    exports dev.verbatim.sim.profile;
    exports dev.verbatim.sim.door to
            dev.verbatim.linux,
            dev.verbatim.agent;

    // JUnit creates the extension behind @SimulationTest.
    opens dev.verbatim.sim.junit;

    provides dev.verbatim.verbs.Provider with
            dev.verbatim.sim.machine.SimProvider;
}
