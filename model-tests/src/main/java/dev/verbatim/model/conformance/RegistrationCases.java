package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.SendFlags.FENCE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;

/** Registering memory. */
final class RegistrationCases {
    private RegistrationCases() {}

    static void addTo(Catalog cases) {
        addRefusals(cases);
        Setup pair = Setup.of(RC);
        cases.add("mr/allocated_memory_is_zeroed_and_described", CONTRACT, rig -> {
            MemoryRegion region = rig.own(rig.domain().allocate(5000, LOCAL_WRITE, REMOTE_READ));
            rig.expect(
                    "the first byte that is not 0",
                    region.segment().mismatch(MemorySegment.ofArray(new byte[5000])),
                    -1);
            rig.expect("the offset in its page", region.address() % End.PAGE_BYTES, 0);
            rig.expect("the rights", region.rights(), Access.setOf(LOCAL_WRITE, REMOTE_READ));
            rig.expect(
                    "the remote form", region.remote(), new RemoteRegion(region.address(), 5000, region.remoteKey()));
        });
        cases.add("mr/reg_twice", SOFT_ROCE, pair, (rig, a, b) -> {
            MemoryRegion again = rig.own(rig.domain().register(b.region.segment(), rig.usualRights()));
            rig.expect("the keys differ", again.remoteKey() != b.region.remoteKey(), true);
            again.close();
            a.post(1, WRITE);
            TransferCases.expectTransfer(rig, a, WRITE, WRITE.bytes());
        });
        cases.add("mr/unaligned_across_pages", RECOLLECTION, pair, (rig, a, b) -> {
            MemoryRegion odd = rig.own(rig.domain().register(b.region.segment().asSlice(4093, 64), rig.usualRights()));
            a.post(a.add(1, WRITE, odd.remote()));
            a.sends.success(1);
            b.memory.gained(4093, a.memory.original(0, 64)).expectEventually();
        });
        cases.add("mr/source_needs_no_right", MANUAL_PAGE, pair, (rig, a, b) -> {
            MemoryRegion source = rig.own(rig.domain().register(a.region.segment()));
            a.qp.postWrite(1, source, 0, 64, b.region.remote(), 0, SIGNALED);
            TransferCases.expectTransfer(rig, a, WRITE, 64);
        });
        cases.add("mr/reg_read_only/for_reading", SOFT_ROCE, pair, (rig, a, b) -> {
            MemoryRegion readOnly =
                    rig.own(rig.domain().register(b.region.segment().asReadOnly(), REMOTE_READ));
            a.post(a.add(1, READ, readOnly.remote()));
            TransferCases.expectTransfer(rig, a, READ, READ.bytes());
        });
        for (boolean allocated : List.of(true, false)) {
            cases.add(
                    "mr/relaxed_ordering/" + (allocated ? "allocated" : "registered"),
                    MANUAL_PAGE,
                    pair,
                    (rig, a, b) -> {
                        MemoryRegion relaxed = rig.own(
                                allocated
                                        ? rig.domain().allocate(End.MEMORY_BYTES, rig.usualRights(), Ordering.RELAXED)
                                        : rig.domain()
                                                .register(b.region.segment(), rig.usualRights(), Ordering.RELAXED));
                        rig.expect("the rights", relaxed.rights(), b.region.rights());
                        b.qp.postReceive(101);
                        a.start(1, WRITE, relaxed.remote()).buffer(a.region, 0, End.MEMORY_BYTES);
                        a.post(a.add(2, Operation.SEND, 0));
                        b.receives.success(101);
                        rig.expect(
                                "the first byte missing at a later completion",
                                relaxed.segment().mismatch(a.region.segment()),
                                -1);
                    });
        }
        addArena(cases, "confined", RegistrationCases::confinedArena);
        addArena(cases, "shared", RegistrationCases::sharedArena);
        addArena(cases, "automatic", _ -> Arena.ofAuto());
        addArena(cases, "host", rig -> rig.own(rig.host.openArena()));
    }

    @SuppressWarnings("MustBeClosedChecker") // The rig closes it, after the regions in it.
    private static Arena confinedArena(Rig rig) {
        return rig.own(Arena.ofConfined());
    }

    @SuppressWarnings("MustBeClosedChecker") // As above.
    private static Arena sharedArena(Rig rig) {
        return rig.own(Arena.ofShared());
    }

    private static void addArena(Catalog cases, String kind, Function<Rig, Arena> open) {
        cases.add("mr/" + kind + "_arena", CONTRACT, Setup.of(RC), (rig, a, b) -> {
            MemoryRegion region = rig.own(rig.domain().register(open.apply(rig).allocate(3000, 8), LOCAL_WRITE));
            a.qp.postRead(1, region, 0, 3000, b.region.remote(), 0, SIGNALED);
            a.qp.postWrite(2, region, 0, 3000, b.region.remote(), End.PAGE_BYTES, SIGNALED.and(FENCE));
            a.sends.expectEach(1, 2, SUCCESS);
            b.memory.gained(End.PAGE_BYTES, b.memory.original(0, 3000)).expectEventually();
        });
    }

    private static void addRefusals(Catalog cases) {
        for (Access right : List.of(REMOTE_WRITE, REMOTE_ATOMIC)) {
            cases.add(
                    "mr/reg_remote_without_local_write/" + Catalog.label(right),
                    MANUAL_PAGE,
                    rig -> rig.expectThrows(
                            IllegalArgumentException.class, "registering", () -> rig.page(right), LOCAL_WRITE));
        }
        addRefusal(
                cases,
                "reg_zero_length",
                IllegalArgumentException.class,
                rig -> rig.page().segment().asSlice(8, 0));
        addRefusal(
                cases,
                "reg_read_only/for_writing",
                IllegalArgumentException.class,
                rig -> rig.page().segment().asReadOnly());
        addRefusal(cases, "heap_segment", IllegalArgumentException.class, _ -> MemorySegment.ofArray(new byte[64]));
        addRefusal(cases, "closed_arena", IllegalStateException.class, _ -> {
            try (Arena arena = Arena.ofConfined()) {
                return arena.allocate(64);
            }
        });
        cases.add("mr/another_threads_arena", CONTRACT, rig -> {
            MemorySegment confined = confinedArena(rig).allocate(64);
            ProtectionDomain domain = rig.domain();
            rig.expect(
                    "registering",
                    rig.outcomeOnAnotherThread(() -> domain.register(confined).close()),
                    "WrongThreadException");
        });
    }

    private static void addRefusal(
            Catalog cases,
            String scenario,
            Class<? extends RuntimeException> type,
            Function<Rig, MemorySegment> memory) {
        cases.add("mr/" + scenario, CONTRACT, rig -> {
            MemorySegment segment = memory.apply(rig);
            rig.expectThrows(type, "registering", () -> rig.own(rig.domain().register(segment, LOCAL_WRITE)));
        });
    }
}
