package dev.verbatim.cli.option;

import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.platform.SimulatedPlatform;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.sim.Trace;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that save the trace of a simulation. */
public final class TraceOptions {
    private static final String DENIED = "permission denied";

    @Option(names = "--html", paramLabel = "FILE", description = "Save a simulation's sequence diagram as a web page.")
    private @Nullable Path html;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Save a simulation's packets for Wireshark.")
    private @Nullable Path pcap;

    /** Returns whether any file is asked for. */
    public boolean isWanted() {
        return html != null || pcap != null;
    }

    /**
     * Refuses, before a run, the files that could not be written after it. It changes none.
     *
     * @throws Misuse naming the flag
     */
    public void checkWritable() {
        checkWritable("--html", html);
        checkWritable("--pcap", pcap);
        if (html != null
                && pcap != null
                && html.toAbsolutePath()
                        .normalize()
                        .equals(pcap.toAbsolutePath().normalize())) {
            throw new Misuse("--html and --pcap both name '" + html + "'; give each a file of its own");
        }
    }

    /**
     * Returns the platform, changed so that it saves the trace of its run if that is asked for.
     *
     * @throws Misuse if it has no trace, or a file cannot be written
     */
    public Platform recording(Platform platform, String title) {
        if (!isWanted()) {
            return platform;
        }
        if (!(platform instanceof SimulatedPlatform simulated)) {
            throw new Misuse((html != null ? "--html" : "--pcap")
                    + " saves the trace of a simulation; leave it out, or use --provider sim");
        }
        checkWritable();
        return new SimulatedPlatform(simulated.seed(), simulated.profile(), trace -> write(trace, title));
    }

    /** Does the same for another flag's file. */
    public static void checkWritable(String flag, @Nullable Path file) {
        if (file == null) {
            return;
        }
        String invalid = "Invalid value for option '" + flag + "': '" + file + "' ";
        if (Files.isDirectory(file)) {
            throw new Misuse(invalid + "is a folder; name a file");
        }
        try {
            // Only trying tells: permissions say nothing of a name that is too long, or of a read-only disk.
            if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                Files.delete(Files.createFile(file));
            } else if (!Files.isWritable(file)) {
                throw new Misuse(invalid + "cannot be written: " + DENIED);
            }
        } catch (IOException e) {
            throw new Misuse(invalid + "cannot be written: " + reason(e));
        }
    }

    /**
     * Writes the files that are asked for.
     *
     * @throws Failure if that fails
     */
    public void write(Trace trace, String title) {
        try {
            if (html != null) {
                trace.writeHtml(html, title);
            }
            if (pcap != null) {
                trace.writePcap(pcap);
            }
        } catch (IOException e) {
            throw new Failure("the trace could not be saved: " + reason(e));
        }
    }

    private static String reason(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "its folder does not exist";
            case AccessDeniedException _ -> DENIED;
            default -> String.valueOf(failure.getMessage());
        };
    }
}
