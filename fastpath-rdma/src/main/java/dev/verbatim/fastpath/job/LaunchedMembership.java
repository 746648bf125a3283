package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A rank under a launcher. In each step it stores its value there, passes the launcher's barrier, and reads. */
final class LaunchedMembership implements Membership {
    // With the command and the key, a line stays within the 1024 bytes that every launcher takes.
    private static final int MOST_PIECE_CHARACTERS = 640;
    private static final Duration FAREWELL = Duration.ofSeconds(5);

    private final Host host;
    private final PmiSocket socket;
    private final Waiter sleeper;
    private final int rank;
    private final int size;
    private final int pieceCharacters;
    private final String store;

    private LaunchedMembership(PmiSocket socket, LauncherAddress address, Deadline deadline, Waiter sleeper) {
        this.host = deadline.host();
        this.socket = socket;
        this.sleeper = sleeper;
        Dialogue launcher = new Dialogue(socket, deadline, sleeper);
        switch (address) {
            case LauncherAddress.Port port -> {
                launcher.require("cmd=initack pmiid=" + port.id(), "initack");
                this.size = launcher.expect("set").number("size", 1, Integer.MAX_VALUE);
                this.rank = launcher.expect("set").number("rank", 0, size - 1);
                launcher.expect("set"); // The debug level.
            }
            case LauncherAddress.Descriptor descriptor -> {
                this.size = descriptor.size();
                this.rank = descriptor.rank();
            }
        }
        launcher.require("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
        // The limit counts C's closing zero.
        int limit = launcher.require("cmd=get_maxes", "maxes")
                .number("vallen_max", PmiValue.LEAST_PIECE_CHARACTERS + 1, Integer.MAX_VALUE);
        this.pieceCharacters = Math.min(limit - 1, MOST_PIECE_CHARACTERS);
        this.store = launcher.require("cmd=get_my_kvsname", "my_kvsname").get("kvsname");
    }

    static LaunchedMembership join(LauncherAddress address, Deadline deadline, Waiter sleeper) {
        PmiSocket socket = address instanceof LauncherAddress.Port port
                ? PmiSocket.connect(port, deadline, sleeper)
                : PmiSocket.inherit();
        try {
            return new LaunchedMembership(socket, address, deadline, sleeper);
        } catch (RuntimeException | Error e) {
            socket.close();
            throw e;
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public List<byte[]> collect(Step step, byte[] value, Deadline deadline, Waiter waiter) {
        Dialogue launcher = publish(step, value, deadline, waiter);
        if (step.kind() == Step.Kind.BARRIER) {
            // If any two ranks differ, so do two neighbours; that spares each from reading all.
            start(launcher, step, (rank + 1) % size);
            return List.of();
        }
        return IntStream.range(0, size)
                .mapToObj(other -> start(launcher, step, other).complete(index -> get(launcher, step, other, index)))
                .toList();
    }

    /** Fetches only the pieces that hold this rank's parts, so that the requests of a rank grow with the job alone. */
    @Override
    public List<byte[]> deal(Step step, byte[] value, Deadline deadline, Waiter waiter) {
        Dialogue launcher = publish(step, value, deadline, waiter);
        int part = value.length / size;
        return IntStream.range(0, size)
                .mapToObj(other -> {
                    PmiValue whole = start(launcher, step, other);
                    step.requireLength(other, whole.bytes() == value.length);
                    return whole.part(rank * part, part, index -> get(launcher, step, other, index));
                })
                .toList();
    }

    private Dialogue publish(Step step, byte[] value, Deadline deadline, Waiter waiter) {
        Dialogue launcher = new Dialogue(socket, deadline, waiter);
        List<String> pieces = PmiValue.pieces(step.kind(), value, pieceCharacters);
        for (int index = 0; index < pieces.size(); index++) {
            launcher.require("cmd=put " + key(step, rank, index) + " value=" + pieces.get(index), "put_result");
        }
        launcher.passBarrier(() -> deadline.missed(
                "not all " + size + " ranks reached the " + step,
                "one may have died or not started, so check the output of each"));
        return launcher;
    }

    private PmiValue start(Dialogue launcher, Step step, int other) {
        String first = get(launcher, step, other, 0)
                .orElseThrow(() -> new VerbsException(
                        VerbsException.Reason.INVALID,
                        "rank " + other + " took no part in the " + step + "; all ranks must run the same program"));
        PmiValue value = new PmiValue(other, first);
        step.requireSame(rank, other, value.kind());
        return value;
    }

    private Optional<String> get(Dialogue launcher, Step step, int other, int index) {
        PmiLine reply = launcher.ask("cmd=get " + key(step, other, index), "get_result");
        return reply.succeeded() ? Optional.of(reply.get("value")) : Optional.empty();
    }

    // The 1 is the version of this layout.
    private String key(Step step, int owner, int index) {
        return "kvsname=" + store + " key=verbatim1-" + step.number() + "-" + owner + "-" + index;
    }

    // A launcher kills every rank when one hangs up without this, even before that one has printed its error.
    @Override
    public void leave() {
        try (socket) {
            Deadline deadline = Deadline.after(host, FAREWELL);
            socket.write("cmd=finalize", deadline, sleeper);
            Optional<PmiLine> reply;
            do {
                reply = socket.read(deadline, sleeper);
            } while (reply.isPresent()
                    && !reply.get().is("finalize_ack")
                    && !deadline.remaining().isZero());
        } catch (VerbsException ignored) {
            // A launcher that has gone needs no farewell.
        }
    }

    /** The requests and replies of one call. */
    private record Dialogue(PmiSocket socket, Deadline deadline, Waiter waiter) {
        PmiLine ask(String request, String reply) {
            socket.write(request, deadline, waiter);
            return expect(reply);
        }

        PmiLine require(String request, String reply) {
            return granted(request, ask(request, reply));
        }

        void passBarrier(Supplier<VerbsException> late) {
            String request = "cmd=barrier_in";
            socket.write(request, deadline, waiter);
            granted(request, expect("barrier_out", late));
        }

        private static PmiLine granted(String request, PmiLine reply) {
            if (!reply.succeeded()) {
                throw new VerbsException(
                        VerbsException.Reason.INVALID,
                        "the launcher refused " + new PmiLine(request).get("cmd") + " with '" + reply.text() + "'");
            }
            return reply;
        }

        PmiLine expect(String command) {
            return expect(command, () -> socket.silent(deadline));
        }

        private PmiLine expect(String command, Supplier<VerbsException> late) {
            PmiLine line = socket.read(deadline, waiter).orElseThrow(late);
            if (!line.is(command)) {
                throw line.unexpected("cmd=" + command);
            }
            return line;
        }
    }
}
