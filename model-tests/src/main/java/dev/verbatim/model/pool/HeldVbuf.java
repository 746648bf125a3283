package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One acquisition of a vbuf, with the model of its control record and its bytes. */
final class HeldVbuf {
    private static final Role[] POOLED =
            EnumSet.complementOf(EnumSet.of(Role.RING_SLOT)).toArray(Role[]::new);
    private static final RemoteRegion NOWHERE = new RemoteRegion(0, Machine.MOST_BYTES, 0);

    final Vbuf vbuf;
    final long id;

    private final Machine machine;
    private final MemorySegment legal;
    private final List<Loopback> hcas;
    private final int railsPerHca;
    private final boolean[] deregistered;
    private Role role;
    private int rail;
    private long contentBytes;
    private @Nullable Object connection;
    private @Nullable Object request;
    private boolean hasRemote;
    private boolean hasLocal;
    private @Nullable View view;

    HeldVbuf(
            Machine machine,
            Vbuf vbuf,
            Role role,
            int rail,
            MemorySegment legal,
            List<Loopback> hcas,
            int railsPerHca,
            boolean[] deregistered) {
        this.machine = machine;
        this.vbuf = vbuf;
        this.id = vbuf.id();
        this.role = role;
        this.rail = rail;
        this.legal = legal;
        this.hcas = hcas;
        this.railsPerHca = railsPerHca;
        this.deregistered = deregistered;
        expect("the bits of an id that are the user's", id >>> Vbuf.ID_BITS, 0L);
    }

    static Role pooledRole(Generator generator) {
        return generator.pick(POOLED);
    }

    /** Lends the user's memory, registered on those HCAs, unless one of them is dead. */
    static void withOwnMemory(Machine machine, List<Loopback> hcas, long scratchOffset, Consumer<PinnedMemory> use) {
        List<ProtectionDomain> domains = hcas.stream().map(hca -> hca.domain).toList();
        MemorySegment memory =
                machine.scratch.asSlice(scratchOffset, 1000).copyFrom(View.noise(1000, machine.generator));
        try (PinnedMemory own = hcas.getFirst()
                .persevere(() -> PinnedMemory.register(
                        domains, memory, Access.setOf(Access.LOCAL_WRITE), PinBudget.unlimited()))) {
            if (own != null) {
                use.accept(own);
            }
        }
    }

    void fill(Generator generator) {
        vbuf.segment().copyFrom(legal.copyFrom(View.noise(legal.byteSize(), generator)));
        resize(generator.pick(0L, legal.byteSize(), generator.random().nextLong(legal.byteSize())));
    }

    /** Changes its control record. */
    void describe(Generator generator) {
        role = role == Role.RING_SLOT ? role : pooledRole(generator);
        rail = generator.random().nextInt(hcas.size() * railsPerHca);
        connection = generator.oneIn(4) ? null : "connection " + rail;
        request = generator.oneIn(4) ? null : "request " + rail;
        expect(
                "what a setter returns",
                vbuf.role(role).rail(rail).connection(connection).request(request),
                vbuf);
        fill(generator);
        check();
    }

    /** Sends its content as a packet. */
    void send(Generator generator) {
        role = Role.SEND;
        vbuf.role(role);
        transfer(null, generator);
    }

    /** Posts what its role asks for, with or without the ranges that that needs. */
    void post(Generator generator) {
        if (generator.oneIn(3) || hasLocal) {
            withOwnMemory(machine, hcas, 0, own -> transfer(own, generator));
        } else {
            transfer(null, generator);
        }
        check();
    }

    /** Reads and writes through its Chronicle view. */
    @SuppressWarnings("ReferenceEquality") // Views with the same content are equal.
    void useView(Generator generator) {
        View open = view == null ? new View(machine, vbuf.bytes(), legal, contentBytes, true) : view;
        view = open;
        expect("a second call returns the same view", vbuf.bytes() == open.bytes, true);
        open.use(generator);
        contentBytes = open.written;
        check();
        if (generator.oneIn(4)) {
            open.overflow(generator);
            expect("the content fits after an overflow", vbuf.contentBytes() <= legal.byteSize(), true);
            fill(generator);
        }
    }

    void misuse(Generator generator) {
        long size = generator.pick(-1L, legal.byteSize() + 1);
        int noRail = generator.pick(-1, hcas.size() * railsPerHca);
        List<RemoteRegion> tooMany = Collections.nCopies(hcas.size() + 1, NOWHERE);
        expectThrows("too much content", IndexOutOfBoundsException.class, () -> vbuf.contentBytes(size));
        expectThrows("a move to no rail", IndexOutOfBoundsException.class, () -> vbuf.rail(noRail));
        expectThrows("making a ring slot", IllegalArgumentException.class, () -> vbuf.role(Role.RING_SLOT));
        expectThrows("too many remote regions", IllegalArgumentException.class, () -> vbuf.remote(tooMany, 0));
        withOwnMemory(
                machine,
                hcas,
                0,
                own -> expectThrows(
                        "a range beyond the memory",
                        IndexOutOfBoundsException.class,
                        () -> vbuf.local(own, 1, own.length())));
        withOwnMemory(
                machine,
                Collections.nCopies(hcas.size() + 1, hcas.getFirst()),
                0,
                own -> expectThrows(
                        "memory on other HCAs", IllegalArgumentException.class, () -> vbuf.local(own, 0, 1)));
        check();
        expectDump();
    }

    /** Expects some of the ways to use it to be refused. */
    void expectReleased(Generator generator) {
        List<Runnable> uses = List.of(
                vbuf::id,
                vbuf::role,
                () -> vbuf.role(Role.SEND),
                vbuf::rail,
                () -> vbuf.rail(0),
                vbuf::hca,
                vbuf::capacity,
                vbuf::contentBytes,
                () -> vbuf.contentBytes(0),
                vbuf::connection,
                () -> vbuf.connection(this),
                vbuf::request,
                () -> vbuf.request(this),
                vbuf::segment,
                vbuf::bytes,
                vbuf::region,
                () -> vbuf.region(0),
                vbuf::offset,
                () -> vbuf.remote(Collections.nCopies(hcas.size(), NOWHERE), 0),
                vbuf::hexDump,
                vbuf::release);
        for (int round = 0; round < 2; round++) {
            int use = generator.random().nextInt(uses.size());
            expectThrows("use " + use + " of a released vbuf", IllegalStateException.class, uses.get(use));
        }
        expectThrows("a second release", IllegalStateException.class, vbuf::release);
        expect("a released vbuf's state", vbuf.isAcquired() || !vbuf.toString().contains("released"), false);
        if (view != null) {
            view.expectEnded(generator);
        }
    }

    /** Returns how its text ends. */
    String state() {
        return "(" + role + ", rail " + rail + ", " + contentBytes + " of " + legal.byteSize() + " bytes)";
    }

    void checkRecord() {
        expect(
                "a vbuf's id, role, rail, HCA, capacity, content and owners",
                Arrays.asList(
                        vbuf.id(),
                        vbuf.role(),
                        vbuf.rail(),
                        vbuf.hca(),
                        vbuf.capacity(),
                        vbuf.contentBytes(),
                        vbuf.connection(),
                        vbuf.request()),
                Arrays.asList(id, role, rail, hca(), legal.byteSize(), contentBytes, connection, request));
    }

    void check() {
        checkRecord();
        expect("the first wrong byte of a vbuf", vbuf.segment().mismatch(legal), -1L);
        int hca = hca();
        if (deregistered[hca]) {
            expectThrows("a key during a checkpoint", IllegalStateException.class, vbuf::region);
            return;
        }
        MemoryRegion region = vbuf.region();
        expect("a vbuf's region", vbuf.region(hca), region);
        expect("its domain", region.domain(), hcas.get(hca).domain);
        expect("its rights", region.rights(), Set.of(Access.LOCAL_WRITE));
        expect(
                "the vbuf's place in it",
                vbuf.segment().address() - region.segment().address(),
                vbuf.offset());
    }

    private int hca() {
        return rail / railsPerHca;
    }

    private void resize(long bytes) {
        vbuf.contentBytes(bytes);
        contentBytes = bytes;
        if (view != null) {
            view.expectEnded(machine.generator);
            view = null;
        }
    }

    private void transfer(@Nullable PinnedMemory own, Generator generator) {
        Loopback hca = hcas.get(hca());
        QueuePair queuePair = hca.queuePair();
        if (queuePair == null) {
            return;
        }
        MemorySegment real = vbuf.segment().asSlice(0, contentBytes);
        MemorySegment model = legal.asSlice(0, contentBytes);
        if (own != null) {
            long offset = generator.pick(0, 1, 500);
            long bytes = generator.pick(0L, 7L, own.length() - offset);
            vbuf.local(own, offset, bytes);
            hasLocal = true;
            real = own.segment().asSlice(offset, bytes);
            model = MemorySegment.ofArray(real.toArray(ValueLayout.JAVA_BYTE));
        }
        if (generator.oneIn(2)) {
            vbuf.remote(Collections.nCopies(hcas.size(), NOWHERE), 0);
            hasRemote = true;
        }
        Runnable post = () -> vbuf.post(queuePair, SendFlags.SIGNALED);
        Runnable postReceive = () -> vbuf.postReceive(queuePair);
        expectThrows("the wrong kind of post", IllegalStateException.class, role == Role.RECEIVE ? post : postReceive);
        boolean packet = role == Role.RECEIVE || role == Role.SEND || (role == Role.COLLECTIVE && !hasRemote);
        if ((!packet && !hasRemote) || (deregistered[hca()] && (packet || own == null))) {
            expectThrows("a post with no key", IllegalStateException.class, role == Role.RECEIVE ? postReceive : post);
        } else if (role == Role.RECEIVE) {
            MemorySegment data = View.noise(generator.pick(legal.byteSize(), legal.byteSize() / 2), generator);
            settle(hca.receive(id, vbuf::postReceive, data), vbuf.segment(), legal, data);
        } else if (packet) {
            hca.send(id, near -> vbuf.post(near, SendFlags.SIGNALED), legal.asSlice(0, contentBytes));
        } else {
            access(hca, real, model, generator);
        }
    }

    private void access(Loopback hca, MemorySegment real, MemorySegment model, Generator generator) {
        long offset = generator.random().nextLong(Machine.MOST_BYTES - model.byteSize() + 1);
        Function<RemoteRegion, Predicate<QueuePair>> post = remote -> {
            List<RemoteRegion> remotes = new ArrayList<>(Collections.nCopies(hcas.size(), NOWHERE));
            remotes.set(hca(), remote);
            return near -> vbuf.remote(remotes, offset).post(near, SendFlags.SIGNALED);
        };
        if (role == Role.RENDEZVOUS_GET || role == Role.ONE_SIDED_GET) {
            MemorySegment data = View.noise(model.byteSize(), generator);
            settle(hca.read(id, post, offset, data), real, model, data);
        } else {
            hca.write(id, post, offset, model);
        }
    }

    /** A transfer that has failed may have filled any part of its buffer. */
    private static void settle(boolean arrived, MemorySegment real, MemorySegment model, MemorySegment data) {
        model.copyFrom(arrived ? data : real.asSlice(0, data.byteSize()));
        expect("the first wrong byte fetched", real.mismatch(model), -1L);
    }

    private void expectDump() {
        if (contentBytes > 256) {
            return;
        }
        List<String> rows = vbuf.hexDump().lines().toList();
        expect("a dump starts with the record", rows.getFirst().endsWith(state()), true);
        expect("the rows of a dump", rows.size() - 1L, Math.ceilDiv(contentBytes, 16));
        for (int row = 1; row < rows.size(); row++) {
            long offset = 16L * (row - 1);
            byte[] bytes =
                    legal.asSlice(offset, Math.min(16, contentBytes - offset)).toArray(ValueLayout.JAVA_BYTE);
            String text = new String(bytes, StandardCharsets.ISO_8859_1).replaceAll("[^ -~]", ".");
            String hex = HexFormat.ofDelimiter(" ").formatHex(bytes);
            expect(
                    "a row of a dump",
                    rows.get(row),
                    String.format(Locale.ROOT, "%08x  %-47s  |%s|", offset, hex, text));
        }
    }
}
