package dev.verbatim.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** UCX from C, in {@code ucx_messages.c}. The loops are in C too, so the downcalls do not count. */
@State(Scope.Thread)
@SuppressWarnings("restricted") // This baseline is C.
public class UcxMessage {
    private static final int ROUNDS = 1000;

    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup("libucx_messages.so", Arena.global());
    private static final MethodHandle OPEN = link("ucx_open", FunctionDescriptor.of(JAVA_INT));
    private static final MethodHandle ROUND_TRIPS = link("ucx_round_trips", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
    private static final MethodHandle EMPTY_POLLS = link("ucx_empty_polls", FunctionDescriptor.of(JAVA_INT, JAVA_INT));

    private static MethodHandle link(String name, FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(LIBRARY.findOrThrow(name), descriptor);
    }

    private static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("UCX ended with the ucs_status_t " + status);
        }
    }

    @Setup
    public void connect() throws Throwable {
        check((int) OPEN.invokeExact());
        message();
    }

    @Benchmark
    @OperationsPerInvocation(2 * ROUNDS)
    public void message() throws Throwable {
        check((int) ROUND_TRIPS.invokeExact(ROUNDS));
    }

    @Benchmark
    @OperationsPerInvocation(ROUNDS)
    public void emptyPoll() throws Throwable {
        check((int) EMPTY_POLLS.invokeExact(ROUNDS));
    }
}
