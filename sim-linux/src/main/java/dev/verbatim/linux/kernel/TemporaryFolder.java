package dev.verbatim.linux.kernel;

import dev.verbatim.verbs.VerbsException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of one run, in a folder that is made when the first is needed. */
final class TemporaryFolder {
    private @Nullable Path path;

    Path path() {
        try {
            path = path != null ? path : Files.createTempDirectory("verbatim-run-");
            return path;
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    Path write(String name, String text) {
        try {
            Path file = path().resolve(name);
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private static VerbsException unwritable(IOException cause) {
        return new VerbsException(
                VerbsException.Reason.NOT_SUPPORTED,
                "temporary files cannot be written (" + cause + "); name another folder with -Djava.io.tmpdir",
                cause);
    }

    void delete() {
        if (path != null) {
            try (Stream<Path> files = Files.walk(path)) {
                files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            path = null;
        }
    }
}
