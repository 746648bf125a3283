package dev.verbatim.fastpath.transport;

/** The layout of a request's id: the serial number of its rail, whether it is a receive, and an index. */
final class WorkId {
    /** The serial number of a shared receive queue. */
    static final int SHARED = 0;

    private static final long RECEIVE = 1L << Integer.SIZE;
    private static final int SERIAL_SHIFT = Integer.SIZE + 1;

    private WorkId() {}

    static long send(int serial, int count) {
        return (long) serial << SERIAL_SHIFT | Integer.toUnsignedLong(count);
    }

    static long receive(int serial, int slot) {
        return send(serial, slot) | RECEIVE;
    }

    static int serial(long id) {
        return (int) (id >>> SERIAL_SHIFT);
    }

    static boolean isReceive(long id) {
        return (id & RECEIVE) != 0;
    }

    static int index(long id) {
        return (int) id;
    }
}
