package dev.verbatim.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openucx.jucx.ucp.UcpAmData;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants;

/** Two JUCX workers, driven by one thread, pass active messages as {@link LoopbackPair} passes Verbatim's. */
@State(Scope.Thread)
public class JucxMessage {
    private static final int BYTES = NativeMessage.SMALL_BYTES;
    private static final int LAST_WORD = BYTES - Long.BYTES;
    private static final int MESSAGE_ID = 1;

    @SuppressWarnings("restricted") // JUCX hands over a bare address.
    private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private final UcpContext context = new UcpContext(new UcpParams().requestAmFeature());
    private final Side client = new Side(context);
    private final Side server = new Side(context);
    private final UcpEndpoint toServer = client.connect(server);
    private final UcpEndpoint toClient = server.connect(client);

    @Benchmark
    @OperationsPerInvocation(2)
    public void message() throws Exception {
        move(client, toServer, server);
        move(server, toClient, client);
    }

    private static void move(Side from, UcpEndpoint way, Side to) throws Exception {
        from.source.set(JAVA_LONG_UNALIGNED, 0, from.sent);
        from.source.set(JAVA_LONG_UNALIGNED, LAST_WORD, from.sent++);
        way.sendAmNonBlocking(MESSAGE_ID, 0, 0, from.source.address(), BYTES, 0, null);
        to.worker.progress();
        for (int polls = 0; to.received < from.sent; polls++) {
            LoopbackPair.giveUpAfter(polls);
            (polls % 2 == 0 ? from : to).worker.progress();
        }
    }

    private static final class Side {
        final UcpWorker worker;
        final MemorySegment source = Arena.global().allocate(BYTES);
        long sent;
        long received;

        Side(UcpContext context) {
            worker = context.newWorker(new UcpWorkerParams());
            worker.setAmRecvHandler(MESSAGE_ID, (_, _, data, _) -> receive(data));
        }

        UcpEndpoint connect(Side peer) {
            return worker.newEndpoint(new UcpEndpointParams().setUcpAddress(peer.worker.getAddress()));
        }

        private int receive(UcpAmData data) {
            long address = data.getDataAddress();
            if (data.getLength() == BYTES
                    && MEMORY.get(JAVA_LONG_UNALIGNED, address) == received
                    && MEMORY.get(JAVA_LONG_UNALIGNED, address + LAST_WORD) == received) {
                received++;
            }
            return UcsConstants.STATUS.UCS_OK;
        }
    }
}
