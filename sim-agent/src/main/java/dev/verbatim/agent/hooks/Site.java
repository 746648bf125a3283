package dev.verbatim.agent.hooks;

import java.util.Arrays;

/**
 * A place in the program where memory is accessed.
 *
 * @param variable a field, or else the kind of array or object
 */
public record Site(String type, String method, String file, int line, String variable, boolean writes) {
    /** Programs ask for it without the lock, and take no harm. */
    public static final String SIZE = "the size of a collection";

    public static final String NATIVE_MEMORY = "a segment or a buffer";

    private static volatile Site[] all = new Site[1 << 12];
    private static volatile boolean[] reached = new boolean[all.length];
    private static int count;

    /** Returns the number by which rewritten code names a site. */
    public static synchronized int register(Site site) {
        if (count == all.length) {
            reached = Arrays.copyOf(reached, 2 * count);
            all = Arrays.copyOf(all, 2 * count);
        }
        all[count] = site;
        return count++;
    }

    public static Site of(int number) {
        return all[number];
    }

    /** Notes that a simulation has come to a site, and returns whether it is the first that has. */
    public static boolean reach(int number) {
        boolean first = !reached[number];
        reached[number] = true;
        return first;
    }

    public String action() {
        return (writes ? "wrote " : "read ") + variable + place();
    }

    public String place() {
        return " at " + type.replace('/', '.') + "." + method + "(" + file + ":" + line + ")";
    }
}
