package dev.verbatim.model.verbs;

/**
 * A request as it is posted.
 *
 * @param id its work request's id
 * @param request with only the traits that take effect
 * @param expected what a compare-and-swap compares with
 */
record Work(long id, Request request, long expected) {
    @Override
    public String toString() {
        return "request " + id + " (" + request + ")";
    }
}
