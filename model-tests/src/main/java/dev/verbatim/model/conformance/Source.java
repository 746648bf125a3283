package dev.verbatim.model.conformance;

/** Where a case's expectation comes from. None was checked against the InfiniBand specification itself. */
public enum Source {
    MANUAL_PAGE("rdma-core manual page"),
    RDMA_UNIT_TEST("google/rdma-unit-test expectation"),
    SOFT_ROCE("Soft-RoCE observation"),
    RECOLLECTION("recollection alone"),
    CONTRACT("this library's contract");

    private final String description;

    Source(String description) {
        this.description = description;
    }

    /** Returns a few words for a report. */
    public String description() {
        return description;
    }
}
