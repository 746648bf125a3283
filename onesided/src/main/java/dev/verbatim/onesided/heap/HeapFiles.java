package dev.verbatim.onesided.heap;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;

/**
 * The file behind one rank's heap, which exists only until the others have mapped it. A file is named by a number, so that
 * no path comes from a peer.
 */
public final class HeapFiles {
    /** The number of no file. */
    public static final long NONE = 0;

    private static final int ZEROING_BYTES = 1 << 20;

    private final Path directory;
    private long own = NONE;

    public HeapFiles(Path directory) {
        this.directory = directory;
    }

    /** Returns the number of this rank's file. */
    public long own() {
        return own;
    }

    /** Creates this rank's file, under the first unused number from the given one, and maps it. */
    public MemorySegment create(long firstNumber, long bytes, Arena arena) throws IOException {
        try (FileChannel file = createNew(firstNumber)) {
            // A file with holes would crash the process, rather than throw, when its file system fills up.
            ByteBuffer zeros = ByteBuffer.allocate((int) Math.min(bytes, ZEROING_BYTES));
            for (long written = 0; written < bytes; ) {
                written += file.write(zeros.clear().limit((int) Math.min(bytes - written, zeros.capacity())));
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
        } catch (IOException | UnsupportedOperationException failure) {
            deleteOwn();
            throw new IOException("no file of that size can be shared in " + directory + " (" + failure + ")", failure);
        }
    }

    /** Maps another rank's file. */
    public MemorySegment map(long number, long bytes, Arena arena) throws IOException {
        try (FileChannel file = FileChannel.open(pathOf(number), READ, WRITE, NOFOLLOW_LINKS)) {
            if (file.size() < bytes) {
                throw new IOException(pathOf(number) + " is smaller than the heap");
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
        }
    }

    /** Removes this rank's file, if it has one. Mappings stay. */
    public void deleteOwn() {
        try {
            if (own != NONE) {
                Files.deleteIfExists(pathOf(own));
                own = NONE;
            }
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot remove the file behind a shared heap", failure);
        }
    }

    private FileChannel createNew(long firstNumber) throws IOException {
        for (long number = firstNumber | 1; ; number += 2) {
            try {
                FileChannel file = FileChannel.open(
                        pathOf(number),
                        new LinkedHashSet<>(List.of(CREATE_NEW, READ, WRITE)),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
                own = number;
                return file;
            } catch (FileAlreadyExistsException taken) {
                // Simulations with one seed draw the same number; the next one will do.
            }
        }
    }

    private Path pathOf(long number) {
        return directory.resolve("verbatim-heap-" + HexFormat.of().toHexDigits(number));
    }
}
