package dev.verbatim.model.project;

import static dev.verbatim.sim.fault.FaultMix.HOSTILE;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.QueuePairAttribute.PARTITION_INDEX;
import static dev.verbatim.verbs.QueuePairAttribute.PORT;
import static dev.verbatim.verbs.QueuePairState.INIT;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.nio.channels.FileChannel.MapMode.READ_WRITE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EndpointGroup;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.linux.NativeProgram;
import dev.verbatim.linux.NativePrograms;
import dev.verbatim.model.conformance.Conformance;
import dev.verbatim.model.conformance.Tally;
import dev.verbatim.model.verbs.VerbsActions;
import dev.verbatim.model.verbs.VerbsChain;
import dev.verbatim.netty.RdmaIoHandler;
import dev.verbatim.netty.RdmaServerSocketChannel;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.jqwik.SimulationArbitraries;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.Provider;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.checked.CheckedHost;
import dev.verbatim.verbs.provider.HostDriver;
import dev.verbatim.verbs.provider.HostRuntime;
import dev.verbatim.verbs.provider.JdkRuntime;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The fragments of the docs and the Javadoc that are in no example. They are compiled, and never run. */
@SuppressWarnings({"unused", "UnusedVariable", "CheckReturnValue"})
abstract class Snippets {
    // What they take for granted.
    Host host;
    Device deviceA, deviceB;
    ProtectionDomain domain;
    List<ProtectionDomain> domains;
    MemoryRegion region;
    RemoteRegion remote;
    Set<Access> rights;
    QueuePair qp, queuePair;
    QueuePairAddress peer;
    SendBatch batch;
    CompletionQueue cq;
    CompletionChannel events;
    CompletionHandler handler;
    InetSocketAddress address;
    PinBudget budget;
    RegistrationCache cache;
    EndpointConfig config;
    Channel channel;
    Job job;
    SymmetricHeap heap;
    Simulation sim;
    Fuzzer fuzzer;
    JdkRuntime jdkRuntime;
    RandomGenerator random;
    MemorySegment data;
    Duration timeout;
    byte[] bytes, reply, greeting;
    long id, key, value, deadline;
    int tag, hca;
    boolean running;

    record Operation() {
        static Operation random(RandomGenerator random) {
            return new Operation();
        }
    }

    abstract void myServer(Host host);

    abstract String myClient(Host host);

    abstract Object myProgram(Job job);

    abstract void echoTest(Simulation sim);

    abstract void exchange(Simulation sim, List<byte[]> messages);

    abstract void apply(Operation operation);

    abstract void take(int rank, Message message);

    abstract void connectTo(List<byte[]> addresses);

    abstract void sendByCopying(MemorySegment data);

    abstract void publish(byte[] bytes);

    abstract void send(byte[] bytes);

    abstract byte[] receive();

    abstract HostDriver openDriver();

    void inAllocator() {
        Allocator hugePages = (arena, bytes) -> {
            Path path = Files.createTempFile(Path.of("/dev/hugepages"), "vbuf", null);
            try (FileChannel file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE)) {
                return file.map(READ_WRITE, 0, Math.ceilDiv(bytes, 2 << 20) * (2 << 20), arena);
            }
        };
    }

    abstract class InCheckedPackage implements Provider {
        @Override
        public Host open(HostOptions options) {
            return CheckedHost.over(name(), openDriver(), options);
        }
    }

    void inClaim() {
        try (Claim claim = channel.claim(tag, 16, timeout)) {
            claim.bytes().writeLong(key).writeLong(value);
            claim.commit();
        }
    }

    void inConformance() {
        try (Host host = Verbs.open();
                Device device = host.openDevice()) {
            Tally tally = Conformance.run(device, Conformance.casesMatching("rc/rkey"), System.out::println);
        }
    }

    void inConformance2() {
        try (Host host = Verbs.open();
                Device device = host.openDevice()) {
            Tally tally = Conformance.run(device, Conformance.cases(), System.out::println);
        }
    }

    void inDeviceProfile() {
        DeviceProfile container = DeviceProfile.infiniBand().name("container").pinLimitBytes(64 * 1024);
    }

    void inEndpoint() {
        try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
            endpoint.listen(host.resolve("*:7471"));
            EventHandler echo = EventHandler.replying(Message::segment);
            while (running) {
                endpoint.poll(echo, Duration.ofSeconds(1));
            }
        }
    }

    void inEndpointGroup() {
        try (EndpointGroup group = EndpointGroup.open(host, config);
                Listener listener = host.listen(address)) {
            List<Endpoint> workers = List.of(group.newEndpoint(), group.newEndpoint()); // each polled by its own thread
            for (int next = 0; running; next++) {
                ConnectionRequest request = listener.await(host.deadlineAfter(Duration.ofSeconds(1)));
                if (request != null) {
                    workers.get(next % 2).adopt(request);
                }
            }
        }
    }

    void inFaultPackage() {
        Faults faults = Faults.hostile().with(Fault.HOST_PAUSE).and(Fault.SETUP_FAILURE, 3);
    }

    void inFaults() {
        Faults thirdSetUpFails = Faults.none().and(Fault.SETUP_FAILURE, 3);
    }

    void inFuzzer() {
        Fuzzer fuzzer = Fuzzer.of("echo", sim -> echoTest(sim));
        fuzzer.search(1, 1000)
                .ifPresent(found -> IO.println(found.report() + found.scenario().token()));
    }

    void inFuzzer2() {
        fuzzer.threads(Runtime.getRuntime().availableProcessors()).search(1, 100_000);
    }

    void inFuzzing() {
        for (Operation operation : sim.workload(100, Operation::random)) {
            apply(operation); // any subset of the steps must be runnable
        }
    }

    void inJob() {
        try (Host host = Verbs.open();
                Job job = Job.fromLauncher(host, timeout)) { // or LocalJob.join
            List<byte[]> addresses = job.exchange(qp.address().toBytes(), timeout);
            connectTo(addresses);
            job.barrier(timeout);
        }
    }

    void inJobPackage() {
        try (Job job = Job.fromLauncher(host, timeout);
                Mesh mesh = Mesh.connect(job, EndpointConfig.defaults(), timeout)) {
            mesh.channel((mesh.rank() + 1) % mesh.size()).send(tag, bytes);
            mesh.channel((mesh.rank() + mesh.size() - 1) % mesh.size())
                    .receive(timeout)
                    .close();
            mesh.barrier(timeout);
        }
    }

    static int passOn(Job job) {
        Duration timeout = Duration.ofSeconds(30);
        try (job;
                Mesh mesh = Mesh.connect(job, EndpointConfig.defaults(), timeout)) {
            mesh.channel((mesh.rank() + 1) % mesh.size()).send(mesh.rank(), new byte[0]);
            try (RetainedMessage message =
                    mesh.channel((mesh.rank() + mesh.size() - 1) % mesh.size()).receive(timeout)) {
                mesh.barrier(timeout); // so that nobody closes a channel that another still needs
                return message.tag();
            }
        }
    }

    void inLinuxPackage() {
        try (NativePrograms programs = NativePrograms.on(sim)) {
            NativeProgram client = programs.start("client", "./my-client", "127.0.0.1");
            assertEquals(0, client.awaitExit(Duration.ofSeconds(30)), client::output);
        }
    }

    void inLocalJob() {
        LocalJob ranks = LocalJob.ofSize(4);
        for (int each = 0; each < ranks.size(); each++) {
            int rank = each;
            sim.spawn("node" + rank, host -> {
                try (Job job = ranks.join(host, rank)) {
                    return myProgram(job);
                }
            });
        }
    }

    void inMesh() {
        try (Mesh mesh = Mesh.connect(job, EndpointConfig.defaults(), timeout)) {
            mesh.channel((mesh.rank() + 1) % mesh.size()).send(tag, bytes);
            mesh.endpoint().poll(message -> take(mesh.rankOf(message.channel()), message), timeout);
            mesh.barrier(timeout); // so that nobody closes a channel that another still needs
        }
    }

    void inModels() {
        try (VerbsChain chain = new VerbsChain(deviceA, deviceB, Set.of(), false)) {
            for (int i = 0; i < 30; i++) {
                VerbsActions.draw(random).forEach(chain::apply);
            }
            chain.finish();
        }
    }

    void inNative() {
        PathSettings path = PathSettings.defaults().gid(GidSelector.parse("192.0.2.0/24"));
    }

    void inNativePrograms() {
        try (Simulation sim =
                        Simulation.builder().profile(DeviceProfile.infiniBand()).build();
                NativePrograms programs = NativePrograms.on(sim)) {
            sim.spawnDaemon("server", host -> myServer(host));
            NativeProgram client = programs.start("client", "./my-client", "127.0.0.1");
            assertEquals(0, client.awaitExit(Duration.ofSeconds(30)), client::output);
        }
    }

    void inNetty() {
        EventLoopGroup group =
                new MultiThreadIoEventLoopGroup(2, RdmaIoHandler.newFactory(host, EndpointConfig.defaults()));
        new ServerBootstrap()
                .group(group)
                .channel(RdmaServerSocketChannel.class); // and RdmaSocketChannel for a Bootstrap
    }

    void inOneSided(MemorySegment greeting) {
        try (OneSided world = OneSided.open(job, OneSidedConfig.defaults());
                Window window = world.allocate(1 << 20, Pinning.WHOLE)) {
            window.put((world.rank() + 1) % world.size(), 0, greeting);
            world.barrier(); // window.local() now holds the previous rank's greeting
        }
    }

    void inPathSettings() {
        PathSettings path =
                PathSettings.defaults().gid(GidSelector.parse("192.0.2.0/24")).trafficClass(106);
    }

    void inPinnedMemory() {
        try (PinnedMemory ring = PinnedMemory.allocate(host, domains, 64 << 10, rights, Allocator.standard(), budget)) {
            queuePair.postWrite(id, ring.region(hca), 0, 64, remote, 0, SIGNALED);
        }
    }

    void inProfilePackage() {
        sim.addHost("server", DeviceProfile.infiniBand().with(Quirk.NO_IP_ADDRESS));
    }

    abstract class InProviderPackage implements HostDriver {
        @Override
        public HostRuntime runtime() {
            return jdkRuntime; // A simulator would give its own threads and clock.
        }
    }

    void inRegistrationCache() {
        Registration source = cache.acquire(data, Access.setOf());
        if (source == null) {
            sendByCopying(data);
        } else {
            queuePair.postWrite(id, source.region(hca), source.offsetOf(data, 0), data.byteSize(), remote, 0, SIGNALED);
            // and source.release() when that has completed
        }
    }

    void inSendBatch() {
        batch.write(1, remote, 0)
                .buffer(region, 0, 16)
                .buffer(region, 4096, 512)
                .send(2)
                .immediate(7)
                .flags(SIGNALED);
        while (batch.size() > 0) {
            if (qp.post(batch) == 0 && cq.poll(16, Completion::throwIfFailed) == 0) {
                host.idle(deadline);
            }
        }
    }

    void inSettings() {
        EndpointConfig config = EndpointConfig.fromEnvironment() // or defaults(), which ignores the environment
                .with(Setting.RAILS, 2)
                .with("verbatim.fastpath.ring.slot.size", "8 KiB");
    }

    void inSimulation() {
        try (Simulation sim = Simulation.create(42)) {
            sim.spawnDaemon("server", host -> myServer(host));
            Task<String> reply = sim.spawn("client", host -> myClient(host));
            sim.run();
            assertEquals("pong", reply.get());
        }
    }

    @Property
    void delivers(@ForAll("simulations") Simulation.Builder builder, @ForAll List<byte[]> messages) {
        try (Simulation sim = builder.build()) {
            exchange(sim, messages);
        }
    }

    @Provide
    Arbitrary<Simulation.Builder> simulations() {
        return SimulationArbitraries.simulations(FaultMix.HOSTILE);
    }

    @SimulationTest(seeds = 1000, faults = HOSTILE)
    void survivesLoss(Simulation sim) {
        sim.spawnDaemon("server", host -> myServer(host));
        Task<String> reply = sim.spawn("client", host -> myClient(host));
        sim.run();
        assertEquals("pong", reply.get());
    }

    void inSimulator() {
        try (Simulation sim = Simulation.builder().seed(42).packetLoss(0.01).build()) {
            sim.spawnDaemon("server", host -> myServer(host));
            Task<String> reply = sim.spawn("client", host -> myClient(host)); // connects to host.resolve("server:7471")
            sim.run();
            assertEquals("pong", reply.get());
        }
    }

    void inSymmetricHeap() {
        long counter = heap.allocate(Long.BYTES);
        heap.fetchAdd(0, counter, 1);
    }

    void inTransition() {
        qp.modify(Transition.to(INIT).with(PORT, 1).with(PARTITION_INDEX, 0).access(Access.setOf(REMOTE_READ)));
    }

    void inVbuf() {
        try (VbufPool pool =
                VbufPool.builder(host, List.of(domain)).maxVbufs(4096).build()) {
            Vbuf vbuf = pool.acquire(Role.SEND); // null when the pool is exhausted
            vbuf.bytes().writeLong(42).writeUtf8("hello");
            vbuf.post(queuePair, SIGNALED);
            while (cq.poll(16, completion -> pool.get(completion.id()).release()) == 0) {
                host.idle(deadline);
            }
        }
    }

    void inVbuf2() {
        Registration source = cache.acquire(data, Access.setOf()); // null: copy through a vbuf instead
        queuePair.postWrite(id, source.region(hca), source.offsetOf(data, 0), data.byteSize(), remote, 0, SIGNALED);
        source.release(); // once that has completed
    }

    void inVbufPool() {
        try (VbufPool pool =
                VbufPool.builder(host, List.of(domain)).maxVbufs(4096).build()) {
            Vbuf vbuf = pool.acquire(Role.SEND); // null when the pool is exhausted
            vbuf.bytes().writeLong(42);
            vbuf.post(queuePair, SIGNALED);
            while (cq.poll(16, completion -> pool.get(completion.id()).release()) == 0) {
                host.idle(deadline);
            }
        }
    }

    void inVerbs() {
        Listener listener = host.listen(host.resolve("*:7471"));
        ConnectionRequest request = listener.await(deadline); // null at the deadline
        qp.initialize(); // on the device that request.devicePort() names
        qp.postReceive(1, region, 0, 4096); // the client may send at once
        Connection server = request.accept(qp, reply, timeout);

        Connection client = qp.connect(host.resolve("server:7471"), greeting, timeout);
    }

    void inVerbs2() {
        try (Host host = Verbs.open();
                Device device = host.openDevice();
                ProtectionDomain pd = device.createProtectionDomain();
                MemoryRegion region = pd.allocate(1 << 20, LOCAL_WRITE, REMOTE_WRITE)) {
            publish(region.remote().toBytes());
        }
    }

    void inVerbs3() {
        while (cq.poll(16, handler) == 0) {
            cq.arm();
            if (cq.poll(16, handler) > 0) {
                break; // it came just before the arming
            }
            if (events.await(deadline) == null) {
                throw new IllegalStateException("nothing came");
            }
        }
    }

    void inVerbs4() {
        send(qp.address().toBytes());
        qp.connect(QueuePairAddress.fromBytes(receive()));
    }

    void inVerbsPackage() {
        qp.connect(peer);
        qp.postWrite(1, region, 0, 64, remote, 0, SIGNALED);
        long deadline = host.deadlineAfter(Duration.ofSeconds(5));
        while (cq.poll(16, Completion::throwIfFailed) == 0) {
            host.idle(deadline);
        }
    }
}
