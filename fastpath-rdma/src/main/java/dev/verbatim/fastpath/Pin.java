package dev.verbatim.fastpath;

/** Memory that {@link EndpointGroup#pin} keeps registered. Any thread may close it. */
public interface Pin extends AutoCloseable {
    /**
     * Deregisters the memory as soon as no transfer uses it, which also ends other pins that overlap it. Closing twice
     * is harmless.
     */
    @Override
    void close();
}
