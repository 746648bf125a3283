package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.Connection.State.CONNECTING;
import static dev.verbatim.verbs.Connection.State.DISCONNECTED;
import static dev.verbatim.verbs.Connection.State.ESTABLISHED;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.VerbsException.Reason.BUSY;
import static dev.verbatim.verbs.VerbsException.Reason.REJECTED;
import static dev.verbatim.verbs.VerbsException.Reason.TIMED_OUT;
import static dev.verbatim.verbs.VerbsException.Reason.UNREACHABLE;
import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** The connection manager. A connects to a listener at the port's own address, and B accepts. */
final class ConnectionCases {
    private static final Setup PAIR = Setup.of(RC).inReset();
    private static final byte[] NO_DATA = {};
    private static final Duration SHORT = Duration.ofMillis(100);

    private ConnectionCases() {}

    /** A connection that has reached its listener. */
    private record Attempt(Listener listener, Connection client, ConnectionRequest request) {
        static Attempt start(Rig rig, End a, byte[] privateData) {
            Listener listener = listen(rig);
            Connection client = rig.own(a.qp.startConnect(listener.address(), privateData, Rig.PATIENCE));
            ConnectionRequest request = rig.await("the request", () -> {
                client.poll();
                return listener.poll();
            });
            return new Attempt(listener, client, rig.own(requireNonNull(request, "no request reached the listener")));
        }

        /** Returns the accepting side, once both are established. */
        Connection accept(Rig rig, End b, byte[] privateData) {
            Connection server = rig.own(request.startAccept(b.qp, privateData, Rig.PATIENCE));
            rig.eventually("the two sides", () -> client.poll() + " " + server.poll(), ESTABLISHED + " " + ESTABLISHED);
            return server;
        }
    }

    static void addTo(Catalog cases) {
        addEstablishing(cases);
        addEnding(cases);
        addRefusals(cases);
        addListening(cases);
        addMisuse(cases);
    }

    private static InetSocketAddress ownAddress(Rig rig) {
        List<InetAddress> addresses = rig.device.port().addresses();
        rig.require(!addresses.isEmpty(), "an IP address on this port");
        return new InetSocketAddress(addresses.getFirst(), 0);
    }

    private static Listener listen(Rig rig) {
        return rig.own(rig.host.listen(ownAddress(rig)));
    }

    private static void expectData(Rig rig, byte[] seen, byte[] sent, int paddedBytes) {
        rig.expect(
                "the private data",
                HexFormat.of().formatHex(seen),
                HexFormat.of().formatHex(Arrays.copyOf(sent, paddedBytes)));
    }

    private static void expectFailure(Rig rig, Connection connection, VerbsException.Reason... legal) {
        rig.expect("the set-up", Rig.outcomeOf(connection::awaitEstablished), (Object[]) legal);
        rig.expect("the state", connection.poll(), Connection.State.FAILED);
    }

    private static void addEstablishing(Catalog cases) {
        cases.add("cm/carries_traffic_both_ways", MANUAL_PAGE, PAIR, (rig, a, b) -> {
            Attempt attempt = Attempt.start(rig, a, NO_DATA);
            rig.expect("the request's port", attempt.request().devicePort(), rig.device.devicePort());
            Connection server = attempt.accept(rig, b, NO_DATA);
            rig.expect(
                    "the client's peer",
                    attempt.client().remoteAddress(),
                    attempt.listener().address());
            rig.expect(
                    "the server's peer",
                    server.remoteAddress().getAddress(),
                    ownAddress(rig).getAddress());
            a.post(a.add(1, READ, 3000));
            TransferCases.expectTransfer(rig, a, READ, 3000);
            a.expectDelivers(2);
            b.expectDelivers(3);
        });
        for (boolean longest : List.of(false, true)) {
            cases.add("cm/private_data/" + (longest ? "longest" : "padded"), MANUAL_PAGE, PAIR, (rig, a, b) -> {
                byte[] question = a.memory.original(0, longest ? Connection.MAX_CONNECT_BYTES : 3);
                byte[] answer = b.memory.original(0, longest ? ConnectionRequest.MAX_ACCEPT_BYTES : 5);
                Attempt attempt = Attempt.start(rig, a, question);
                expectData(rig, attempt.request().privateData(), question, Connection.MAX_CONNECT_BYTES);
                expectData(rig, attempt.accept(rig, b, answer).privateData(), question, Connection.MAX_CONNECT_BYTES);
                expectData(rig, attempt.client().privateData(), answer, ConnectionRequest.MAX_ACCEPT_BYTES);
            });
        }
        cases.add("cm/blocking_connect_and_accept", CONTRACT, PAIR, (rig, a, b) -> {
            Listener listener = listen(rig);
            b.qp.initialize();
            b.receive(101);
            Task<Boolean> server = rig.spawn(() -> {
                try (ConnectionRequest request = requireNonNull(listener.await(rig.deadline()));
                        Connection connection = request.accept(b.qp, NO_DATA, Rig.PATIENCE)) {
                    return connection.awaitDisconnected(rig.deadline());
                }
            });
            try (Connection _ = a.qp.connect(listener.address(), NO_DATA, Rig.PATIENCE)) {
                a.post(1, SEND);
                TransferCases.expectTransfer(rig, a, SEND, SEND.bytes());
                rig.pause();
            }
            rig.expect("the server saw the end", server.join(Rig.PATIENCE), true);
        });
        cases.add("cm/request_outlives_its_listener", CONTRACT, PAIR, (rig, a, b) -> {
            Attempt attempt = Attempt.start(rig, a, NO_DATA);
            attempt.listener().close();
            attempt.accept(rig, b, NO_DATA);
            a.expectDelivers(1);
        });
        cases.add(
                "cm/route_finds_the_port",
                CONTRACT,
                rig -> rig.expect(
                        "the route", rig.host.route(listen(rig).address(), Rig.PATIENCE), rig.device.devicePort()));
    }

    private static void addEnding(Catalog cases) {
        for (boolean byClient : List.of(true, false)) {
            cases.add("cm/disconnect_by_" + (byClient ? "client" : "server"), MANUAL_PAGE, PAIR, (rig, a, b) -> {
                Attempt attempt = Attempt.start(rig, a, NO_DATA);
                Connection server = attempt.accept(rig, b, NO_DATA);
                a.receive(101);
                b.receive(101);
                (byClient ? attempt.client() : server).disconnect();
                for (Connection side : List.of(attempt.client(), server)) {
                    rig.expect("the end was seen", side.awaitDisconnected(rig.deadline()), true);
                }
                for (End end : List.of(a, b)) {
                    end.expectState(ERR);
                    end.receives.expect(101, WR_FLUSH_ERR);
                }
            });
        }
        cases.add("cm/selector_reports_a_close", CONTRACT, PAIR, (rig, a, b) -> {
            Attempt attempt = Attempt.start(rig, a, NO_DATA);
            Connection server = attempt.accept(rig, b, NO_DATA);
            attempt.client().close();
            SelectorCases.expectSelected(rig, server, () -> server.poll() == DISCONNECTED);
        });
        cases.add("cm/await_disconnected_is_timed_and_interruptible", CONTRACT, PAIR, (rig, a, b) -> {
            Connection server = Attempt.start(rig, a, NO_DATA).accept(rig, b, NO_DATA);
            rig.expectNothingUntilDeadline(deadline -> server.awaitDisconnected(deadline) ? DISCONNECTED : null);
            rig.expectInterruptible(() -> server.awaitDisconnected(rig.deadline()));
            a.expectDelivers(1);
        });
    }

    private static void addRefusals(Catalog cases) {
        cases.add("cm/reject_carries_private_data", MANUAL_PAGE, PAIR, (rig, a, b) -> {
            Attempt attempt = Attempt.start(rig, a, NO_DATA);
            byte[] reason = b.memory.original(0, ConnectionRequest.MAX_REJECT_BYTES);
            attempt.request().reject(reason);
            expectFailure(rig, attempt.client(), REJECTED);
            byte[] seen = attempt.client().failure().orElseThrow() instanceof ConnectionRejectedException refusal
                    ? refusal.privateData()
                    : NO_DATA;
            expectData(rig, seen, reason, reason.length);
        });
        cases.add("cm/unanswered_request_is_rejected_on_close", CONTRACT, PAIR, (rig, a, _) -> {
            Attempt attempt = Attempt.start(rig, a, NO_DATA);
            attempt.request().close();
            expectFailure(rig, attempt.client(), REJECTED);
        });
        cases.add("cm/nothing_listens", SOFT_ROCE, PAIR, (rig, a, _) -> {
            Listener gone = listen(rig);
            InetSocketAddress vacant = gone.address();
            gone.close();
            expectFailure(rig, rig.own(a.qp.startConnect(vacant, NO_DATA, Rig.PATIENCE)), REJECTED);
        });
        cases.add("cm/connect_ends_at_its_deadline", CONTRACT, PAIR, (rig, a, _) -> {
            InetSocketAddress silent = listen(rig).address();
            long earliest = rig.host.deadlineAfter(SHORT);
            rig.expect("connecting", Rig.outcomeOf(() -> rig.own(a.qp.connect(silent, NO_DATA, SHORT))), TIMED_OUT);
            rig.expect("the deadline has passed", rig.host.nanoTime() >= earliest, true);
        });
        cases.add("cm/connect_is_interruptible", CONTRACT, PAIR, (rig, a, _) -> {
            InetSocketAddress silent = listen(rig).address();
            rig.expectInterruptible(
                    () -> a.qp.connect(silent, NO_DATA, Rig.PATIENCE).close());
        });
        // A connection makes progress only when polled, so the client never confirms.
        cases.add("cm/accept_ends_at_its_deadline", CONTRACT, PAIR, (rig, a, b) -> {
            ConnectionRequest request = Attempt.start(rig, a, NO_DATA).request();
            rig.expect("accepting", Rig.outcomeOf(() -> rig.own(request.accept(b.qp, NO_DATA, SHORT))), TIMED_OUT);
        });
        cases.add("cm/accept_after_the_client_gave_up", CONTRACT, PAIR, (rig, a, b) -> {
            Attempt attempt = Attempt.start(rig, a, NO_DATA);
            attempt.client().close();
            rig.pause();
            rig.expect(
                    "accepting",
                    Rig.outcomeOf(() -> rig.own(attempt.request().accept(b.qp, NO_DATA, Rig.PATIENCE))),
                    REJECTED,
                    UNREACHABLE);
        });
    }

    private static void addListening(Catalog cases) {
        cases.add("cm/listener_picks_a_port_and_holds_it", MANUAL_PAGE, rig -> {
            InetSocketAddress taken = listen(rig).address();
            rig.expect("a port was picked", taken.getPort() != 0, true);
            rig.expect("listening there again", Rig.outcomeOf(() -> rig.own(rig.host.listen(taken))), BUSY);
        });
        cases.add(
                "cm/listener_await_ends_at_its_deadline",
                CONTRACT,
                rig -> rig.expectNothingUntilDeadline(listen(rig)::await));
        cases.add("cm/listener_await_is_interruptible", CONTRACT, rig -> {
            Listener listener = listen(rig);
            rig.expectInterruptible(() -> listener.await(rig.deadline()));
        });
        cases.add("cm/listener_await_ends_when_closed", CONTRACT, rig -> {
            Listener listener = listen(rig);
            rig.expectEndedByClosing(listener, () -> listener.await(rig.deadline()));
        });
        cases.add("cm/closing_a_ready_listener_rejects", CONTRACT, PAIR, (rig, a, _) -> {
            Listener listener = listen(rig);
            Connection client = rig.own(a.qp.startConnect(listener.address(), NO_DATA, Rig.PATIENCE));
            Selector selector = rig.own(rig.host.openSelector());
            selector.add(listener, () -> {});
            rig.eventually(
                    "the client, and listeners ready",
                    () -> client.poll() + " " + selector.selectNow(),
                    CONNECTING + " 1");
            listener.close();
            expectFailure(rig, client, REJECTED);
        });
    }

    private static void addMisuse(Catalog cases) {
        cases.add("cm/private_data/too_long", CONTRACT, PAIR, (rig, a, b) -> {
            InetSocketAddress address = listen(rig).address();
            rig.expectThrows(
                    IllegalArgumentException.class,
                    "connecting",
                    () -> rig.own(a.qp.startConnect(address, new byte[57], SHORT)),
                    56);
            Attempt attempt = Attempt.start(rig, a, NO_DATA);
            rig.expectThrows(
                    IllegalArgumentException.class,
                    "accepting",
                    () -> rig.own(attempt.request().startAccept(b.qp, new byte[197], SHORT)),
                    196);
            rig.expectThrows(
                    IllegalArgumentException.class,
                    "rejecting",
                    () -> attempt.request().reject(new byte[149]),
                    148);
            attempt.accept(rig, b, NO_DATA);
        });
        cases.add("cm/request_is_answered_once", CONTRACT, PAIR, (rig, a, b) -> {
            ConnectionRequest request = Attempt.start(rig, a, NO_DATA).request();
            request.reject(NO_DATA);
            rig.expectThrows(
                    IllegalStateException.class, "accepting", () -> rig.own(request.startAccept(b.qp, NO_DATA, SHORT)));
        });
        cases.add("cm/queue_pair_outlives_its_connection", CONTRACT, PAIR, (rig, a, b) -> {
            Attempt.start(rig, a, NO_DATA).accept(rig, b, NO_DATA);
            rig.expectThrows(IllegalStateException.class, "closing the queue pair", a.qp::close, "connection");
            a.expectDelivers(1);
        });
        cases.add("cm/connected_queue_pair_is_refused", CONTRACT, Setup.of(RC), (rig, a, _) -> {
            InetSocketAddress address = listen(rig).address();
            rig.expectThrows(
                    IllegalStateException.class,
                    "connecting",
                    () -> rig.own(a.qp.startConnect(address, NO_DATA, SHORT)));
        });
    }
}
