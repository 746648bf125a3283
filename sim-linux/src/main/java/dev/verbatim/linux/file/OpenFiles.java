package dev.verbatim.linux.file;

import static dev.verbatim.linux.abi.Linux.EMFILE;
import static dev.verbatim.linux.abi.Linux.EPOLLERR;
import static dev.verbatim.linux.abi.Linux.EPOLLONESHOT;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.process.Call;
import dev.verbatim.linux.process.Filter;
import dev.verbatim.linux.process.Poller;
import dev.verbatim.linux.process.Task;
import dev.verbatim.linux.process.Tracee;
import dev.verbatim.verbs.provider.EventSource;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The files that one host's programs have open, and the simulator's events that are bound for them. */
public final class OpenFiles {
    /** Each costs the JVM a descriptor. */
    private static final int MOST_FILES = 4096;

    private final Poller poller;
    private final SelectorDriver selector;
    private final Map<String, OpenFile> byName = new LinkedHashMap<>();
    private final Set<OpenFile> broken = new HashSet<>();
    private final Map<Integer, Runnable> deliveries = new HashMap<>();
    private final Map<Tracee, Map<Integer, OpenFile>> lastSeen = new WeakHashMap<>();
    private final int[] ready = new int[64];
    private int nextToken;

    public OpenFiles(Poller poller, SelectorDriver selector) {
        this.poller = poller;
        this.selector = selector;
    }

    /** Gives a caller a device, at a descriptor whose writes the filter traps. */
    public DeviceFile openDevice(Call call, boolean closeOnExec, Function<Pipe, DeviceFile> file) {
        // From the top, where the process's own next open is least likely to land meanwhile.
        for (int at = Filter.END_DESCRIPTOR - 1; at >= Filter.FIRST_DESCRIPTOR; at--) {
            if (call.thread.fileAt(at).isEmpty()) {
                lastSeen.remove(call.thread.process);
                return open(call, at, closeOnExec, file);
            }
        }
        throw new Errno(
                EMFILE,
                "devices and event channels of the connection manager are opened at descriptors "
                        + Filter.FIRST_DESCRIPTOR + " to " + (Filter.END_DESCRIPTOR - 1) + ", and none is free");
    }

    /** Gives a caller a file that it only reads. */
    public <F extends OpenFile> F open(Call call, Function<Pipe, F> file) {
        return open(call, -1, true, file);
    }

    private <F extends OpenFile> F open(Call call, int at, boolean closeOnExec, Function<Pipe, F> create) {
        if (byName.size() == MOST_FILES) {
            throw new Errno(EMFILE, "a host has at most " + MOST_FILES + " devices and channels open");
        }
        Pipe pipe = new Pipe(end -> call.install(end, at, closeOnExec));
        F file = create.apply(pipe);
        byName.put(pipe.name, file);
        poller.add(pipe.descriptor, EPOLLERR | EPOLLONESHOT, _ -> broken.add(file));
        return file;
    }

    /** Returns what a thread has at a descriptor, if that is one of these. */
    public @Nullable OpenFile at(Task thread, int descriptor) {
        return byName.get(thread.fileAt(descriptor));
    }

    /**
     * Returns what it had there when last asked, which saves a look into /proc for each verb. That is wrong only if it has put
     * another file there while a copy stays open, so ask {@link #at} before refusing a write.
     */
    public @Nullable OpenFile lastAt(Task thread, int descriptor) {
        Map<Integer, OpenFile> known = lastSeen.computeIfAbsent(thread.process, _ -> new HashMap<>());
        return known.compute(
                descriptor,
                (_, file) -> file != null && isOpen(file) && !broken.contains(file) ? file : at(thread, descriptor));
    }

    /** Releases the files whose last descriptor has closed, oldest first. Returns whether there were any. */
    public boolean releaseClosed() {
        if (broken.isEmpty()) {
            return false;
        }
        byName.values().stream().filter(broken::contains).toList().forEach(this::release);
        broken.clear();
        return true;
    }

    public void releaseAll() {
        List.copyOf(byName.values()).forEach(this::release);
    }

    /** Releases a file if that has not been done. A program that still reads it finds its end. */
    public void release(OpenFile file) {
        if (byName.remove(file.pipe().name) != null) {
            file.pipe().closed = true;
            poller.close(file.pipe().descriptor);
            file.release();
        }
    }

    public boolean isOpen(OpenFile file) {
        return !file.pipe().closed;
    }

    /** Runs an action, which must take all of a source's events, whenever it has some. Returns what ends that. */
    public Runnable watch(EventSource source, Runnable delivery) {
        int token = nextToken++;
        deliveries.put(token, delivery);
        selector.add(source, token);
        return () -> {
            deliveries.remove(token);
            selector.remove(source);
        };
    }

    /** Passes on the events that have come. */
    public void deliver() {
        for (int count; (count = selector.await(0, ready)) > 0; ) {
            for (int index = 0; index < count; index++) {
                deliveries.getOrDefault(ready[index], () -> {}).run();
            }
        }
    }
}
