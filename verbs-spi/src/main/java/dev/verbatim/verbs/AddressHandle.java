package dev.verbatim.verbs;

/** A destination for datagrams. Keep it open until the sends that use it have completed. */
public interface AddressHandle extends AutoCloseable {
    /** Returns the way to the destination. */
    AddressVector path();

    @Override
    void close();
}
