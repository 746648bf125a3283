package dev.verbatim.linux.file;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Libc;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What one program's run has to say beside its status. */
public final class Remarks {
    private static final int KEPT = 8;

    private final Set<String> warnings = new LinkedHashSet<>();
    private final List<String> failedWork = new ArrayList<>();
    private final LinkedHashMap<String, String> refusals = new LinkedHashMap<>();

    /** Notes something that the run could not simulate, control or finish. */
    public void warn(String warning) {
        if (warnings.size() < KEPT) {
            warnings.add(warning);
        }
    }

    /** Keeps the first failures of the device, from which later ones follow. */
    public void onFailedWork(String what) {
        if (failedWork.size() < KEPT / 2) {
            failedWork.add(what);
        }
    }

    /** Keeps the last refusals, one for each function. Earlier ones are mostly a library's probing. */
    public void onRefusal(Command command, Errno errno) {
        refusals.putLast(
                command.function(), command + ", got \"" + Libc.describe(errno.number) + "\": " + errno.getMessage());
        if (refusals.size() > KEPT / 2) {
            refusals.pollFirstEntry();
        }
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** Returns what the device knows, and an errno or a status cannot say. */
    public List<String> errors() {
        return Stream.concat(failedWork.stream(), refusals.values().stream()).toList();
    }
}
