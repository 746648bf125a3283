package dev.verbatim.fastpath.job;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** A PMI-1 server on loopback with hydra's habits: it cuts long values silently, and shows puts only after a barrier.
 * Like Slurm's, it does not know {@code initack} if it is told to stand for a descriptor. */
final class FakeLauncher implements AutoCloseable {
    /** In a reply, makes the launcher hang up. */
    static final String HANG_UP = "hang up";

    private final int size;
    private final int valueLimit;
    private final UnaryOperator<String> tampering;
    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> clients = new CopyOnWriteArrayList<>();
    private final List<Socket> atBarrier = new ArrayList<>();
    private final Map<String, String> pending = new HashMap<>();
    private final Map<String, String> published = new HashMap<>();
    private int finalized;
    private volatile boolean knowsInitack = true;

    FakeLauncher(int size, int valueLimit, UnaryOperator<String> tampering) throws IOException {
        this.size = size;
        this.valueLimit = valueLimit;
        this.tampering = tampering;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    Map<String, String> environment(int rank) {
        return Map.of("PMI_PORT", "127.0.0.1:" + server.getLocalPort(), "PMI_ID", Integer.toString(rank));
    }

    /** Returns a bash command that opens descriptor 12 to this launcher, and describes it as Slurm does. */
    String openDescriptor(int rank) {
        knowsInitack = false;
        return "exec 12<>/dev/tcp/127.0.0.1/" + server.getLocalPort() + "; export PMI_FD=12 PMI_RANK=" + rank
                + " PMI_SIZE=" + size;
    }

    synchronized int finalized() {
        return finalized;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = server.accept();
                client.setTcpNoDelay(true);
                clients.add(client);
                Thread.ofPlatform().daemon().start(() -> serve(client));
            }
        } catch (IOException ignored) {
            // The test has closed the server.
        }
    }

    private void serve(Socket client) {
        try (client) {
            BufferedReader lines =
                    new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.US_ASCII));
            for (String line = lines.readLine(); line != null && line.length() < 1024; line = lines.readLine()) {
                Map<String, String> request = new HashMap<>();
                for (String word : line.split(" ", -1)) {
                    request.put(word.split("=", 2)[0], word.split("=", 2)[1]);
                }
                answer(client, request);
            }
        } catch (IOException ignored) {
            // The rank has gone.
        }
    }

    private synchronized void answer(Socket client, Map<String, String> request) throws IOException {
        if (request.get("cmd").equals("initack") && !knowsInitack) {
            client.close();
            return;
        }
        switch (request.get("cmd")) {
            case "initack" ->
                reply(
                        client,
                        "cmd=initack\ncmd=set size=" + size + "\ncmd=set rank=" + request.get("pmiid")
                                + "\ncmd=set debug=0");
            case "init" -> reply(client, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0");
            case "get_maxes" -> reply(client, "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=" + valueLimit);
            case "get_my_kvsname" -> reply(client, "cmd=my_kvsname kvsname=kvs_1_0");
            case "put" -> {
                String value = request.get("value");
                pending.put(request.get("key"), value.substring(0, Math.min(value.length(), valueLimit - 1)));
                reply(client, "cmd=put_result rc=0 msg=success");
            }
            case "get" -> {
                String value = published.get(request.get("key"));
                reply(
                        client,
                        "cmd=get_result "
                                + (value == null
                                        ? "rc=-1 msg=key_not_found value=unknown"
                                        : "rc=0 msg=success value=" + value));
            }
            case "barrier_in" -> arrive(client);
            case "finalize" -> {
                finalized++;
                atBarrier.remove(client);
                reply(client, "cmd=finalize_ack");
            }
            default -> client.close();
        }
    }

    private void arrive(Socket client) throws IOException {
        atBarrier.add(client);
        if (atBarrier.size() == size) {
            published.putAll(pending);
            for (Socket waiting : atBarrier) {
                reply(waiting, "cmd=barrier_out");
            }
            atBarrier.clear();
        }
    }

    // In two writes, so that a rank meets lines that are not whole yet.
    private void reply(Socket client, String honest) throws IOException {
        String text = tampering.apply(honest);
        if (text.contains(HANG_UP)) {
            client.close();
        } else if (!text.isEmpty()) {
            OutputStream output = client.getOutputStream();
            output.write(text.getBytes(StandardCharsets.US_ASCII));
            output.write('\n');
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket client : clients) {
            client.close();
        }
    }
}
