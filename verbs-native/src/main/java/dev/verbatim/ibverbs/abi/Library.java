package dev.verbatim.ibverbs.abi;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A shared library, loaded on first use and never unloaded. */
public final class Library {
    static final Library C =
            new Library("libc.so.6", "libc6", "glibc", Linker.nativeLinker().defaultLookup());

    // The unversioned names come only with the development packages.
    public static final Library IBVERBS =
            new Library("libibverbs.so.1", "libibverbs1 and ibverbs-providers", "libibverbs", null);
    public static final Library RDMACM = new Library("librdmacm.so.1", "librdmacm1", "librdmacm", null);

    private final String file;
    private final String debianPackages;
    private final String fedoraPackages;
    private @Nullable SymbolLookup symbols;

    Library(String file, String debianPackages, String fedoraPackages, @Nullable SymbolLookup symbols) {
        this.file = file;
        this.debianPackages = debianPackages;
        this.fedoraPackages = fedoraPackages;
        this.symbols = symbols;
    }

    /** Loads the library if need be; returns why it cannot be loaded and what to do, or nothing if it can. */
    @SuppressWarnings("restricted") // Loading these libraries is this module's purpose.
    public synchronized Optional<String> load() {
        if (symbols == null) {
            try {
                symbols = SymbolLookup.libraryLookup(file, Arena.global());
            } catch (IllegalArgumentException notFound) {
                return Optional.of(file + " cannot be loaded; install " + debianPackages + " (Debian, Ubuntu) or "
                        + fedoraPackages + " (Fedora, RHEL)");
            }
        }
        return Optional.empty();
    }

    synchronized Optional<MemorySegment> find(String symbol) {
        return load().isEmpty() && symbols != null ? symbols.find(symbol) : Optional.empty();
    }

    @Override
    public String toString() {
        return file;
    }
}
