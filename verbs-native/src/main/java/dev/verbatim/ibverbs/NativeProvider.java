package dev.verbatim.ibverbs;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_FORK_DISABLED;
import static dev.verbatim.ibverbs.abi.Libc.EINVAL;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.Library;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Provider;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.checked.CheckedHost;
import java.lang.foreign.Arena;
import java.util.Objects;

/** Real RDMA devices, through rdma-core. Found by {@link java.util.ServiceLoader}. */
public final class NativeProvider implements Provider {
    /** Creates the provider. It loads no library until a host is opened. */
    public NativeProvider() {}

    @Override
    public String name() {
        return "native";
    }

    @Override
    public int priority() {
        return 100;
    }

    @Override
    public Host open(HostOptions options) {
        requireSupportedPlatform(System.getProperty("os.name", ""), System.getProperty("os.arch", ""));
        loadLibrary();
        setDriverOptions();
        if (options.forkSupport()) {
            enableForkSupport();
        }
        return CheckedHost.over(name(), new NativeHost(), options);
    }

    static void requireSupportedPlatform(String system, String architecture) {
        if (!system.equals("Linux") || !(architecture.equals("amd64") || architecture.equals("aarch64"))) {
            throw new VerbsException(
                    Reason.NOT_SUPPORTED,
                    "real devices need 64-bit Linux on x86 or Arm, and this is " + system + " on " + architecture
                            + "; the provider sim runs anywhere");
        }
    }

    private static void loadLibrary() {
        try {
            Failures.requireLoaded(Library.IBVERBS);
        } catch (IllegalCallerException denied) {
            String module =
                    Objects.requireNonNullElse(NativeProvider.class.getModule().getName(), "ALL-UNNAMED");
            throw new VerbsException(
                    Reason.NOT_SUPPORTED,
                    "this JVM denies native access; start it with --enable-native-access=" + module,
                    denied);
        }
        // The newest of the functions that the provider cannot do without.
        if (!Ibv.QUERY_GID_TABLE.isPresent()) {
            throw new VerbsException(
                    Reason.NOT_SUPPORTED, Library.IBVERBS + " is too old; install rdma-core 32 or later");
        }
    }

    /** rdma-core takes these from the environment alone. A value that is there already stays. */
    private static void setDriverOptions() {
        try (Arena arena = Arena.ofConfined()) {
            // Otherwise mlx5 copies a small message to its buffer during the poll, even if that has been freed since.
            setDefault(arena, "MLX5_SCATTER_TO_CQE", "0");
            // Otherwise the objects of a removed device refuse to be destroyed, and their memory stays.
            setDefault(arena, "RDMAV_ALLOW_DISASSOC_DESTROY", "1");
        }
    }

    private static void setDefault(Arena arena, String name, String value) {
        Failures.check(
                "set " + name,
                Libc.SETENV.call(
                        arena.allocateFrom(name).address(),
                        arena.allocateFrom(value).address(),
                        0));
    }

    private static void enableForkSupport() {
        // Recent kernels copy pinned pages on fork, and then need no help at all.
        if (Ibv.IS_FORK_INITIALIZED.isPresent()
                && Ibv.IS_FORK_INITIALIZED.call().value() != IBV_FORK_DISABLED) {
            return;
        }
        int error = Ibv.FORK_INIT.call().error();
        if (error == EINVAL) {
            throw new VerbsException(
                    Reason.BUSY,
                    "fork support must come before this process registers any memory;"
                            + " ask for it when opening the first host, or set RDMAV_FORK_SAFE=1");
        }
        if (error != 0) {
            throw Failures.of("enable fork support", error);
        }
    }
}
