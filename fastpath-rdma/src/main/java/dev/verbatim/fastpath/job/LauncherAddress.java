package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.VerbsException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a PMI launcher waits for this process, and the number that it knows the process by. */
record LauncherAddress(String name, int port, int id) {
    private static final Pattern NAME_AND_PORT = Pattern.compile("\\[?(.+?)]?:(\\d{1,5})");

    static boolean isIn(Map<String, String> environment) {
        return environment.containsKey("PMI_PORT") || environment.containsKey("PMI_FD");
    }

    static LauncherAddress in(Map<String, String> environment) {
        if (!isIn(environment)) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_FOUND,
                    "no launcher started this process, as PMI_PORT is not set; use mpiexec.hydra -pmi-port -n RANKS");
        }
        String address = environment.get("PMI_PORT");
        if (address == null) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_SUPPORTED,
                    "the launcher offers PMI on a descriptor (PMI_FD), which Java cannot use;"
                            + " give mpiexec.hydra the option -pmi-port");
        }
        String id = environment.getOrDefault("PMI_ID", "").strip();
        Matcher parts = NAME_AND_PORT.matcher(address.strip());
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 0xFFFF || !id.matches("\\d{1,9}")) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID,
                    "PMI_PORT must be NAME:PORT and PMI_ID a number, not '" + address + "' and '" + id + "'");
        }
        return new LauncherAddress(parts.group(1), Integer.parseInt(parts.group(2)), Integer.parseInt(id));
    }

    @Override
    public String toString() {
        return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }
}
