package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.VerbsException;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a PMI launcher waits for this process, as the environment tells. */
sealed interface LauncherAddress {
    /** A TCP port, and the number that the launcher knows the process by. */
    record Port(String name, int port, int id) implements LauncherAddress {
        private static final Pattern NAME_AND_PORT = Pattern.compile("\\[?(.+?)]?:(\\d{1,5})");

        private static Port parse(String address, String id) {
            Matcher parts = NAME_AND_PORT.matcher(address.strip());
            if (!parts.matches() || Integer.parseInt(parts.group(2)) > 0xFFFF || !isNumber(id)) {
                throw new VerbsException(
                        VerbsException.Reason.INVALID,
                        "PMI_PORT must be NAME:PORT and PMI_ID a number, not '" + address + "' and '" + id + "'");
            }
            return new Port(parts.group(1), Integer.parseInt(parts.group(2)), Integer.parseInt(id));
        }

        @Override
        public String toString() {
            return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
        }
    }

    /** A socket that the process was born with. The launcher knows who is at its end, and does not say so again. */
    record Descriptor(int rank, int size) implements LauncherAddress {
        private static Descriptor parse(String rank, String size) {
            if (!isNumber(rank) || !isNumber(size) || Integer.parseInt(rank) >= Integer.parseInt(size)) {
                throw new VerbsException(
                        VerbsException.Reason.INVALID,
                        "with PMI_FD, PMI_RANK must be a number below PMI_SIZE, not '" + rank + "' and '" + size + "'");
            }
            return new Descriptor(Integer.parseInt(rank), Integer.parseInt(size));
        }
    }

    static boolean isIn(Map<String, String> environment) {
        return environment.containsKey("PMI_PORT") || environment.containsKey("PMI_FD");
    }

    static LauncherAddress in(Map<String, String> environment) {
        if (!isIn(environment)) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_FOUND,
                    "no launcher started this process, as PMI_PORT is not set, nor PMI_FD;"
                            + " use mpiexec.hydra -n RANKS or srun --mpi=pmi2 -n RANKS");
        }
        UnaryOperator<String> variable =
                name -> environment.getOrDefault(name, "").strip();
        return environment.containsKey("PMI_PORT")
                ? Port.parse(variable.apply("PMI_PORT"), variable.apply("PMI_ID"))
                : Descriptor.parse(variable.apply("PMI_RANK"), variable.apply("PMI_SIZE"));
    }

    private static boolean isNumber(String text) {
        return text.matches("\\d{1,9}");
    }
}
