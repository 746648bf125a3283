package dev.verbatim.vbuf;

/**
 * How the rails to a peer, one queue pair each, are spread over the HCAs. Consecutive rails share an HCA: of four rails
 * on two HCAs, 0 and 1 use the first.
 *
 * @param count the rails, a positive multiple of {@code hcas}
 * @param hcas the HCAs
 */
public record Rails(int count, int hcas) {
    /**
     * Checks the numbers.
     *
     * @throws IllegalArgumentException unless every HCA gets the same number of rails, and at least one
     */
    public Rails {
        if (hcas < 1 || count < 1 || count % hcas != 0) {
            throw new IllegalArgumentException(
                    "the rails must divide evenly among the HCAs, at least one each, but there are " + count
                            + " rails for " + hcas + " HCAs");
        }
    }

    /**
     * Returns the HCA whose keys a rail uses, at both ends.
     *
     * @throws IndexOutOfBoundsException if there is no such rail
     */
    public int hcaOf(int rail) {
        return check(rail) / (count / hcas);
    }

    int check(int rail) {
        if (rail < 0 || rail >= count) {
            throw new IndexOutOfBoundsException("there is no rail " + rail + ": the rails are 0 to " + (count - 1));
        }
        return rail;
    }
}
