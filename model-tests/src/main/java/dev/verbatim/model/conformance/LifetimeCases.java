package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.verbs.Access.BIND_WINDOW;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SharedReceiveQueue;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.BiFunction;

/** Using what has been closed, and closing what is still in use. */
final class LifetimeCases {
    private static final Setup PAIR = Setup.of(RC);

    private LifetimeCases() {}

    static void addTo(Catalog cases) {
        addInUse(cases);
        addClosedQueues(cases);
        addClosedMemory(cases);
        addClosedParents(cases);
    }

    /** Closes it twice, and expects each use to be refused. */
    private static void expectUnusable(Rig rig, Runnable close, Runnable... uses) {
        close.run();
        close.run();
        for (int use = 0; use < uses.length; use++) {
            rig.expectThrows(IllegalStateException.class, "use " + (use + 1) + " after closing", uses[use], "closed");
        }
    }

    private static void addInUse(Catalog cases) {
        addParent(cases, "destroy_cq_in_use/sends", PAIR, (_, a) -> a.sends.queue::close, "queue pair");
        addParent(cases, "destroy_cq_in_use/receives", PAIR, (_, a) -> a.peer().receives.queue::close, "queue pair");
        addParent(cases, "destroy_pd_in_use", PAIR, (rig, _) -> rig.domain()::close, "queue pair", "region");
        addParent(
                cases,
                "destroy_srq_in_use",
                PAIR.withSharedQueue(),
                (rig, _) -> rig.sharedQueue()::close,
                "queue pair");
        addParent(
                cases,
                "destroy_channel_in_use",
                PAIR.withChannel(),
                (rig, _) -> rig.channel()::close,
                "completion queue");
        addParent(
                cases,
                "destroy_device_in_use",
                PAIR,
                (rig, _) -> rig.device::close,
                "protection domain",
                "completion queue");
        addParent(cases, "destroy_host_in_use", PAIR, (rig, _) -> rig.host::close, "device");
    }

    private static void addParent(
            Catalog cases, String scenario, Setup setup, BiFunction<Rig, End, Runnable> close, Object... children) {
        cases.add("misuse/" + scenario, CONTRACT, setup, (rig, a, _) -> {
            rig.expectThrows(IllegalStateException.class, "closing", close.apply(rig, a), children);
            a.expectDelivers(1);
        });
    }

    private static void addClosedQueues(Catalog cases) {
        cases.add(
                "misuse/closed_queue_pair",
                CONTRACT,
                PAIR,
                (rig, a, b) -> expectUnusable(
                        rig,
                        a.qp::close,
                        () -> a.qp.postSend(1, a.region, 0, 8, SIGNALED),
                        () -> a.qp.postRead(1, a.region, 0, 8, b.region.remote(), 0, SIGNALED),
                        () -> a.post(1, WRITE),
                        () -> a.receive(101),
                        () -> a.moveTo(ERR),
                        a.qp::state,
                        a.qp::placesDataInOrder));
        cases.add("misuse/closed_completion_queue", CONTRACT, rig -> {
            CompletionQueue queue = rig.own(rig.device.createCompletionQueue(
                    CompletionQueueSpec.ofDepth(4).channel(rig.channel())));
            expectUnusable(
                    rig,
                    queue::close,
                    () -> queue.poll(1, _ -> {}),
                    queue::arm,
                    queue::armSolicited,
                    () -> rig.own(rig.domain().createQueuePair(QueuePairSpec.reliable(queue))));
        });
        cases.add("misuse/closed_shared_queue", CONTRACT, rig -> {
            SharedReceiveQueue queue = rig.sharedQueue();
            expectUnusable(
                    rig,
                    queue::close,
                    () -> queue.postReceive(1),
                    () -> queue.armLimit(1),
                    queue::limit,
                    () -> PAIR.withSharedQueue().build(rig));
        });
        cases.add("misuse/closed_channel", CONTRACT, rig -> {
            CompletionChannel channel = rig.channel();
            expectUnusable(
                    rig,
                    channel::close,
                    channel::poll,
                    () -> channel.await(rig.deadline()),
                    () -> PAIR.withChannel().build(rig),
                    () -> rig.own(rig.host.openSelector()).add(channel, () -> {}));
        });
        cases.add("misuse/closed_selector", CONTRACT, rig -> {
            Selector selector = rig.own(rig.host.openSelector());
            expectUnusable(
                    rig,
                    selector::close,
                    selector::selectNow,
                    () -> selector.select(rig.deadline()),
                    () -> selector.add(rig.device, () -> {}));
        });
    }

    private static void addClosedMemory(Catalog cases) {
        cases.add("misuse/closed_region", CONTRACT, PAIR, (rig, a, _) -> {
            MemoryRegion region = rig.page(LOCAL_WRITE);
            expectUnusable(
                    rig,
                    region::close,
                    region::segment,
                    region::localKey,
                    region::remote,
                    () -> a.qp.postSend(9, region, 0, 8, SIGNALED),
                    () -> a.qp.postReceive(109, region, 0, 8));
            a.expectDelivers(1);
        });
        cases.add("misuse/region_closed_under_a_batch", CONTRACT, PAIR, (rig, a, _) -> {
            MemoryRegion region = rig.page();
            SendBatch filled = a.start(1, WRITE).buffer(region, 0, 8);
            expectUnusable(rig, region::close, () -> a.qp.post(filled));
        });
        cases.add("misuse/allocated_memory_after_closing", CONTRACT, rig -> {
            MemoryRegion region = rig.page();
            MemorySegment memory = region.segment();
            expectUnusable(rig, region::close, () -> memory.set(JAVA_LONG, 0, 1));
        });
        cases.add("misuse/memory_freed_while_registered", CONTRACT, PAIR, (rig, a, _) -> {
            MemoryRegion region;
            try (Arena arena = Arena.ofShared()) {
                region = rig.own(rig.domain().register(arena.allocate(64), LOCAL_WRITE));
            }
            rig.expectThrows(IllegalStateException.class, "a send", () -> a.qp.postSend(9, region, 0, 8, SIGNALED));
            rig.expectThrows(IllegalStateException.class, "a receive", () -> a.qp.postReceive(109, region, 0, 8));
            a.expectDelivers(1);
        });
        cases.add("misuse/inline_source_freed", CONTRACT, PAIR.a(spec -> spec.inlineBytes(8)), (rig, a, _) -> {
            a.requireInlineData();
            try (Arena arena = Arena.ofConfined()) {
                a.start(1, WRITE).inline(arena.allocate(8), 0, 8);
            }
            rig.expect("the post", a.tryPost(a.batch), "IllegalStateException");
        });
        cases.add(
                "misuse/closed_address_handle",
                CONTRACT,
                Setup.of(UD),
                (rig, a, _) -> expectUnusable(rig, a.peerHandle()::close, () -> a.post(1, SEND)));
        cases.add("misuse/closed_window", CONTRACT, PAIR, (rig, a, _) -> {
            rig.require(Capability.MEMORY_WINDOWS);
            MemoryRegion region = rig.page(BIND_WINDOW);
            MemoryWindow window = rig.own(rig.domain().createWindow());
            expectUnusable(
                    rig, window::close, () -> a.post(a.batch.bind(1, window, region, 0, 8, Access.setOf(REMOTE_READ))));
        });
    }

    private static void addClosedParents(Catalog cases) {
        cases.add("misuse/closed_domain", CONTRACT, rig -> {
            QueuePairSpec spec = QueuePairSpec.reliable(rig.own(rig.device.createCompletionQueue(4)));
            ProtectionDomain domain = rig.domain();
            expectUnusable(rig, domain::close, rig::page, () -> rig.own(domain.createQueuePair(spec)));
        });
        cases.add("misuse/closed_device", CONTRACT, rig -> {
            Device device = rig.otherDevice();
            expectUnusable(
                    rig,
                    device::close,
                    device::info,
                    device::port,
                    device::pollEvent,
                    () -> rig.own(device.createProtectionDomain()),
                    () -> rig.own(device.createCompletionQueue(4)),
                    () -> rig.own(device.createCompletionChannel()));
        });
    }
}
