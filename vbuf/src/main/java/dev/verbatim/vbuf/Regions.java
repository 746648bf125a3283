package dev.verbatim.vbuf;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pool's blocks of memory, and the protection domains in which all of them are registered. */
final class Regions {
    private static final Set<Access> RIGHTS = Access.setOf(Access.LOCAL_WRITE);

    private final Host host;
    private final Allocator allocator;
    private final PinBudget budget;

    /** Null for an HCA that is deregistered. */
    private final @Nullable ProtectionDomain[] domains;

    private final List<PinnedMemory> blocks = new ArrayList<>();

    Regions(Host host, List<ProtectionDomain> domains, Allocator allocator, PinBudget budget) {
        this.host = host;
        this.domains = PinnedMemory.toArray(domains);
        this.allocator = allocator;
        this.budget = budget;
    }

    int count() {
        return blocks.size();
    }

    /** Returns the size of the largest block that the budget has room for now. */
    long affordableBytes() {
        return budget.availableBytes() / domains.length / PinBudget.PAGE_BYTES * PinBudget.PAGE_BYTES;
    }

    PinnedMemory add(long bytes) {
        PoolGrowthEvent event = new PoolGrowthEvent();
        event.begin();
        PinnedMemory block = PinnedMemory.allocate(host, domains, bytes, RIGHTS, allocator, budget);
        blocks.add(block);
        event.addedBytes = bytes;
        event.regions = blocks.size();
        event.commit();
        return block;
    }

    void deregister(int hca) {
        domains[Objects.checkIndex(hca, domains.length)] = null;
        Cleanup.inReverse(blocks.size(), index -> blocks.get(index).deregister(hca));
    }

    /** Registers every block for the HCAs from {@code firstHca} on, or none for any of them. */
    void reregister(int firstHca, List<ProtectionDomain> newDomains) {
        ProtectionDomain[] each = PinnedMemory.toArray(newDomains);
        for (int hca = firstHca; hca < firstHca + each.length; hca++) {
            if (domains[Objects.checkIndex(hca, domains.length)] != null) {
                throw new IllegalStateException("the pool is still registered on HCA " + hca + "; deregister it first");
            }
        }
        try {
            for (int index = 0; index < each.length; index++) {
                for (PinnedMemory block : blocks) {
                    block.reregister(firstHca + index, each[index]);
                }
                domains[firstHca + index] = each[index];
            }
        } catch (RuntimeException | Error failure) {
            Cleanup.after(failure, () -> Cleanup.inReverse(each.length, index -> deregister(firstHca + index)));
            throw failure;
        }
    }

    void close() {
        Cleanup.inReverse(blocks.size(), index -> blocks.get(index).close());
    }
}
