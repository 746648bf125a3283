package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Errno.require;
import static dev.verbatim.linux.abi.Errno.within;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOMEM;
import static dev.verbatim.linux.abi.Linux.ENOSPC;
import static dev.verbatim.linux.abi.Rdma.IBV_SEND_FENCE;
import static dev.verbatim.linux.abi.Rdma.IBV_SEND_INLINE;
import static dev.verbatim.linux.abi.Rdma.IBV_SEND_SIGNALED;
import static dev.verbatim.linux.abi.Rdma.IBV_SEND_SOLICITED;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_ATOMIC_CMP_AND_SWP;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_ATOMIC_FETCH_AND_ADD;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_RDMA_READ;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_RDMA_WRITE;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_RDMA_WRITE_WITH_IMM;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_SEND;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_SEND_WITH_IMM;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.UverbsStructs.Post;
import dev.verbatim.linux.abi.UverbsStructs.PostResponse;
import dev.verbatim.linux.abi.UverbsStructs.RecvWr;
import dev.verbatim.linux.abi.UverbsStructs.SendWr;
import dev.verbatim.linux.abi.UverbsStructs.Sge;
import dev.verbatim.linux.process.Call;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.kernel.CStruct;
import dev.verbatim.verbs.provider.ReceiveQueueDriver;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;

/** Posts a list of work requests one by one, up to the first that is refused, which the response then names. */
final class Posts {
    private static final Set<QueuePairState> TAKING_SENDS =
            EnumSet.complementOf(EnumSet.of(QueuePairState.RESET, QueuePairState.INIT, QueuePairState.RTR));

    private static final int QUEUE_PAIR_NUMBER_BITS = 0xFF_FFFF;

    private Posts() {}

    static void receives(Context context, MemorySegment request, MemorySegment response) {
        var queuePair = context.get(Post.HANDLE.get(request), Uobject.QueuePair.class);
        WorkRequest work = new WorkRequest();
        int entries = queuePair.driver.capacity().receiveScatterEntries();
        each(request, response, RecvWr.STRUCT, work, entries, _ -> {
            require(!queuePair.sharesReceives, "the queue pair takes its receives from a shared queue");
            require(queuePair.askedState != QueuePairState.RESET, "a queue pair takes no receives in RESET");
            receive(queuePair.driver, work);
        });
    }

    static void sharedReceives(Context context, MemorySegment request, MemorySegment response) {
        var queue = context.get(Post.HANDLE.get(request), Uobject.SharedQueue.class);
        WorkRequest work = new WorkRequest();
        each(request, response, RecvWr.STRUCT, work, queue.scatterEntries, _ -> receive(queue.driver, work));
    }

    private static void receive(ReceiveQueueDriver queue, WorkRequest work) {
        if (queue.postReceives(new WorkRequest[] {work}, 0, 1) == 0) {
            throw new Errno(ENOMEM, "the receive queue is full; only polling a completion frees a slot");
        }
    }

    static void sends(Context context, Call call, MemorySegment request, MemorySegment response) {
        var queuePair = context.get(Post.HANDLE.get(request), Uobject.QueuePair.class);
        SendRequest work = new SendRequest();
        each(request, response, SendWr.STRUCT, work, queuePair.driver.capacity().sendScatterEntries(), entry -> {
            require(TAKING_SENDS.contains(queuePair.askedState), "a queue pair takes no sends before RTS");
            describe(context, queuePair, entry, work);
            setFlags(queuePair, SendWr.SEND_FLAGS.getInt(entry), work);
            if (work.flags.has(SendFlags.INLINE)) {
                gatherInline(call, work, queuePair.driver.capacity().inlineBytes());
            }
            if (queuePair.driver.postSends(new SendRequest[] {work}, 0, 1) == 0) {
                throw new Errno(ENOMEM, "the send queue is full; only polling a signalled completion frees slots");
            }
        });
    }

    /** Sets the id and the buffers of each entry in turn, and then has it posted. */
    private static void each(
            MemorySegment request,
            MemorySegment response,
            CStruct layout,
            WorkRequest work,
            int mostBuffers,
            Consumer<MemorySegment> post) {
        long count = Post.WR_COUNT.get(request);
        long stride = Post.WQE_SIZE.get(request);
        long rest = request.byteSize() - Post.STRUCT.size();
        require(stride >= layout.size(), "wqe_size is below that of a request");
        if (count > rest / stride || Post.SGE_COUNT.get(request) * Sge.STRUCT.size() > rest - count * stride) {
            throw new Errno(ENOSPC, "the command is shorter than its counts say");
        }
        long buffers = Post.STRUCT.size() + count * stride;
        long buffersLeft = Post.SGE_COUNT.get(request);
        for (long index = 0; index < count; index++) {
            PostResponse.BAD_WR.set(response, index + 1);
            MemorySegment entry = request.asSlice(Post.STRUCT.size() + index * stride);
            int own = within("num_sge", RecvWr.NUM_SGE.get(entry), 0, Math.min(mostBuffers, buffersLeft));
            work.id = RecvWr.WR_ID.get(entry);
            work.clearBuffers();
            for (int buffer = 0; buffer < own; buffer++, buffersLeft--, buffers += Sge.STRUCT.size()) {
                MemorySegment sge = request.asSlice(buffers);
                // Providers leave out an empty buffer.
                if (Sge.LENGTH.get(sge) > 0) {
                    int length = (int) Math.min(Sge.LENGTH.get(sge), Integer.MAX_VALUE);
                    work.addBuffer(Sge.ADDR.get(sge), length, Sge.LKEY.getInt(sge));
                }
            }
            post.accept(entry);
        }
    }

    private static void describe(Context context, Uobject.QueuePair queuePair, MemorySegment entry, SendRequest work) {
        int opcode = SendWr.OPCODE.getInt(entry);
        work.opcode = switch (opcode) {
            case IBV_WR_SEND, IBV_WR_SEND_WITH_IMM -> Opcode.SEND;
            case IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE_WITH_IMM -> Opcode.WRITE;
            case IBV_WR_RDMA_READ -> Opcode.READ;
            case IBV_WR_ATOMIC_CMP_AND_SWP -> Opcode.COMPARE_SWAP;
            case IBV_WR_ATOMIC_FETCH_AND_ADD -> Opcode.FETCH_ADD;
            default -> throw new Errno(EINVAL, "the device lacks the opcode " + opcode + "; it has no memory windows");
        };
        boolean fits = switch (queuePair.transport) {
            case RC -> !work.opcode.isAtomic() || context.device.supports(Capability.ATOMICS);
            case UC -> !work.opcode.fetches();
            case UD -> work.opcode == Opcode.SEND;
        };
        if (!fits) {
            throw new Errno(EINVAL, queuePair.transport + " has no " + work.opcode + " on this device");
        }
        work.hasImmediate = opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
        work.immediate = Integer.reverseBytes(SendWr.EX.getInt(entry));
        work.remoteAddress = SendWr.REMOTE_ADDR.get(entry);
        work.remoteKey = (work.opcode.isAtomic() ? SendWr.ATOMIC_RKEY : SendWr.RKEY).getInt(entry);
        work.compareOrAdd = SendWr.COMPARE_ADD.get(entry);
        work.swap = SendWr.SWAP.get(entry);
        if (queuePair.transport == Transport.UD) {
            var handle = context.get(SendWr.AH.get(entry), Uobject.AddressHandle.class);
            require(handle.domain.equals(queuePair.domain), "the address handle is of another protection domain");
            work.destination = handle.driver;
            work.destinationNumber = SendWr.REMOTE_QPN.getInt(entry) & QUEUE_PAIR_NUMBER_BITS;
            work.queueKey = SendWr.REMOTE_QKEY.getInt(entry);
        }
    }

    private static void setFlags(Uobject.QueuePair queuePair, int flags, SendRequest work) {
        work.flags = flagIf((flags & IBV_SEND_SIGNALED) != 0 || queuePair.signalsAll, SendFlags.SIGNALED)
                .and(flagIf((flags & IBV_SEND_FENCE) != 0, SendFlags.FENCE))
                .and(flagIf((flags & IBV_SEND_SOLICITED) != 0, SendFlags.SOLICITED))
                .and(flagIf((flags & IBV_SEND_INLINE) != 0 && !work.opcode.fetches(), SendFlags.INLINE));
    }

    private static SendFlags flagIf(boolean set, SendFlags flag) {
        return set ? flag : SendFlags.UNSIGNALED;
    }

    private static void gatherInline(Call call, SendRequest work, int most) {
        work.inlineData = new byte[within("the inline length", work.totalBytes(), 0, most)];
        for (int buffer = 0, position = 0; buffer < work.bufferCount(); position += work.length(buffer++)) {
            MemorySegment.ofArray(work.inlineData)
                    .asSlice(position)
                    .copyFrom(call.read(work.address(buffer), work.length(buffer)));
        }
    }
}
