package dev.verbatim.ibverbs.device;

/** The codes for a link's width and its lanes' speed, which ibv_query_port(3) uses and no header names. */
final class LinkSpeed {
    private LinkSpeed() {}

    /** Returns the nominal rate, or 0 for a code that is not known. */
    static int megabitsPerSecond(int widthCode, int speedCode) {
        int lanes = switch (widthCode) {
            case 1 -> 1;
            case 16 -> 2;
            case 2 -> 4;
            case 4 -> 8;
            case 8 -> 12;
            default -> 0;
        };
        int perLane = switch (speedCode) {
            case 1 -> 2_500;
            case 2 -> 5_000;
            case 4, 8 -> 10_000;
            case 16 -> 14_000;
            case 32 -> 25_000;
            case 64 -> 50_000;
            // The kernel gives this code for faster lanes too, as theirs does not fit the byte.
            case 128 -> 100_000;
            default -> 0;
        };
        return lanes * perLane;
    }
}
