package dev.verbatim.linux.file;

/** What stands behind a descriptor that a program was given. */
public interface OpenFile {
    Pipe pipe();

    /** Frees all that it holds, as its last descriptor has closed. */
    void release();
}
