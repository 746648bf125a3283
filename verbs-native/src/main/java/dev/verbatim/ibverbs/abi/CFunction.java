package dev.verbatim.ibverbs.abi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A C function, declared by its prototype. The Java descriptor is derived from that text, and the header check gives
 * the same text to a C compiler, so the two cannot disagree. Linking waits for the first call.
 *
 * <p>{@link #call} is for set-up and events: it allocates. {@link DataPath} and {@link Readiness} have the calls that must not.
 */
public final class CFunction {
    private static final Pattern PROTOTYPE = Pattern.compile("(.+[ *])(\\w+)\\((.*)\\)");
    private static final StructLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    private final @Nullable Library library;
    private final String result;
    private final String name;
    private final String parameters;
    private volatile @Nullable MethodHandle handle;
    private volatile @Nullable MemorySegment symbol;

    /** What a call returned, and {@code errno} just after it, which means something only if the call failed. */
    public record Result(long value, int errno) {
        /** The error number of a call that returns zero for success, and either that number or -1 for failure. */
        public int error() {
            return value == -1 && errno != 0 ? errno : (int) Math.abs(value);
        }
    }

    private CFunction(@Nullable Library library, String prototype) {
        Matcher parts = PROTOTYPE.matcher(prototype);
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a C prototype: " + prototype);
        }
        this.library = library;
        this.result = parts.group(1).strip();
        this.name = parts.group(2);
        this.parameters = parts.group(3);
    }

    /** Declares an exported function. The parameters after {@code ...} are those that Java passes there. */
    static CFunction exported(Library library, String prototype) {
        return new CFunction(library, prototype);
    }

    /** Declares a member of {@code struct ibv_context_ops}, which is called through its pointer. */
    static CFunction operation(String prototype) {
        return new CFunction(null, prototype);
    }

    public String name() {
        return name;
    }

    /** Whether the installed library has this function. */
    public boolean isPresent() {
        return library != null && library.find(name).isPresent();
    }

    /** Calls an exported function. Each argument is narrowed to its parameter's type. */
    public Result call(long... arguments) {
        return callAt(address().address(), arguments);
    }

    /** Calls the function of this type at {@code address}. */
    public Result callAt(long address, long... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(CALL_STATE);
            long value = (long) general().invokeExact(MemorySegment.ofAddress(address), state, arguments);
            return new Result(value, state.get(JAVA_INT, ERRNO));
        } catch (Throwable failure) {
            throw unexpected(failure);
        }
    }

    MemorySegment address() {
        MemorySegment found = symbol;
        if (found == null) {
            if (library == null) {
                throw new IllegalStateException(name + " is called through a pointer");
            }
            found = library.find(name).orElseThrow(() -> new UnsatisfiedLinkError(library + " has no " + name));
            symbol = found;
        }
        return found;
    }

    /** Returns a handle whose first parameter is the function's address. */
    @SuppressWarnings("restricted") // Calling C is this module's purpose.
    MethodHandle link(Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(descriptor(), options);
    }

    /** A downcall declares {@code Throwable} but throws nothing checked. */
    static RuntimeException unexpected(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
    }

    boolean isOperation() {
        return library == null;
    }

    /** The function's type as C spells it. */
    String cType() {
        return result + " (" + parameters.replaceFirst("\\.\\.\\..*", "...") + ")";
    }

    FunctionDescriptor descriptor() {
        MemoryLayout[] layouts = Arrays.stream(parameters.split(", ", -1))
                .filter(type -> !type.equals("void") && !type.equals("..."))
                .map(CFunction::layoutOf)
                .toArray(MemoryLayout[]::new);
        return result.equals("void")
                ? FunctionDescriptor.ofVoid(layouts)
                : FunctionDescriptor.of(layoutOf(result), layouts);
    }

    private MethodHandle general() {
        MethodHandle general = handle;
        if (general == null) {
            Linker.Option errno = Linker.Option.captureCallState("errno");
            int variadic = Arrays.asList(parameters.split(", ", -1)).indexOf("...");
            MethodHandle exact = variadic < 0 ? link(errno) : link(errno, Linker.Option.firstVariadicArg(variadic));
            int count = exact.type().parameterCount() - 2;
            MethodType longs = MethodType.methodType(long.class, MemorySegment.class, MemorySegment.class)
                    .appendParameterTypes(Collections.<Class<?>>nCopies(count, long.class));
            general = MethodHandles.explicitCastArguments(exact, longs).asSpreader(long[].class, count);
            handle = general;
        }
        return general;
    }

    private static MemoryLayout layoutOf(String type) {
        if (type.endsWith("*")) {
            return JAVA_LONG;
        }
        return switch (type) {
            case "uint8_t" -> JAVA_BYTE;
            case "int", "unsigned int", "uint32_t", "__rlimit_resource_t" -> JAVA_INT;
            case "size_t", "ssize_t", "uint64_t", "nfds_t" -> JAVA_LONG;
            default -> {
                if (!type.startsWith("enum ")) {
                    throw new IllegalArgumentException("no layout is known for the C type " + type);
                }
                yield JAVA_INT;
            }
        };
    }
}
