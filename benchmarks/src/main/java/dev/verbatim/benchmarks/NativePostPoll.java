package dev.verbatim.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A post and a poll against the C device {@code null0}: through the library, bare, and from C. */
@State(Scope.Thread)
@SuppressWarnings("restricted") // The baselines call C.
public class NativePostPoll {
    private static final int BYTES = 64;
    private static final int C_ROUNDS = 10_000;
    private static final int STRUCT_BYTES = 128;

    private static final SymbolLookup DEVICE = SymbolLookup.libraryLookup("libibverbs.so.1", Arena.global());
    private static final MethodHandle POST =
            link("null_post_send", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle POLL =
            link("null_poll_cq", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG));
    private static final MethodHandle LOOP = link("null_loop", FunctionDescriptor.of(JAVA_INT, JAVA_INT));

    private final Host host = Verbs.open(HostOptions.defaults().provider("native"));
    private final Writer writer = new Writer(host.openDevice("null0"), BYTES, true);
    private final Writer lockedWriter = new Writer(host.openDevice("null0"), BYTES, false);
    private final RemoteRegion target = writer.region.remote();
    private final long request = Arena.global().allocate(STRUCT_BYTES).address();
    private final long completion = Arena.global().allocate(STRUCT_BYTES).address();

    public NativePostPoll() {
        writer.queuePair.connect(writer.queuePair.address());
        lockedWriter.queuePair.connect(lockedWriter.queuePair.address());
    }

    private static MethodHandle link(String name, FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(DEVICE.findOrThrow(name), descriptor);
    }

    @Benchmark
    public int library() {
        writer.post(BYTES, target);
        return writer.poll();
    }

    @Benchmark
    public int locked() {
        lockedWriter.post(BYTES, target);
        return lockedWriter.poll();
    }

    @Benchmark
    public int bareDowncalls() throws Throwable {
        return (int) POST.invokeExact(0L, request, 0L) + (int) POLL.invokeExact(0L, 1, completion);
    }

    @Benchmark
    @OperationsPerInvocation(C_ROUNDS)
    public int fromC() throws Throwable {
        return (int) LOOP.invokeExact(C_ROUNDS);
    }
}
