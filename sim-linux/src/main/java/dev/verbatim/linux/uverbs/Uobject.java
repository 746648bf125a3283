package dev.verbatim.linux.uverbs;

import dev.verbatim.linux.abi.UverbsStructs.QueryQpResponse;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DomainDriver;
import dev.verbatim.verbs.provider.Driver;
import dev.verbatim.verbs.provider.QueuePairDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SharedQueueDriver;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a program holds by a handle. It cannot be destroyed while another object uses it. */
abstract sealed class Uobject<D extends Driver> {
    final D driver;
    final List<Uobject<?>> parents;
    final EventFile.Tally asyncEvents = new EventFile.Tally();
    int users;

    private Uobject(D driver, @Nullable Uobject<?>... parents) {
        this.driver = driver;
        this.parents = Stream.of(parents)
                .filter(Objects::nonNull)
                .<Uobject<?>>map(Objects::requireNonNull)
                .toList();
    }

    static final class Domain extends Uobject<DomainDriver> {
        Domain(DomainDriver driver) {
            super(driver);
        }
    }

    static final class Region extends Uobject<RegionDriver> {
        Region(RegionDriver driver, Domain domain) {
            super(driver, domain);
        }
    }

    static final class AddressHandle extends Uobject<Driver> {
        final Domain domain;

        AddressHandle(Driver driver, Domain domain) {
            super(driver, domain);
            this.domain = domain;
        }
    }

    static final class CompletionQueue extends Uobject<CompletionQueueDriver> {
        final EventFile.Tally completionEvents = new EventFile.Tally();

        CompletionQueue(CompletionQueueDriver driver) {
            super(driver);
        }
    }

    static final class SharedQueue extends Uobject<SharedQueueDriver> {
        final int scatterEntries;

        SharedQueue(SharedQueueDriver driver, Domain domain, int scatterEntries) {
            super(driver, domain);
            this.scatterEntries = scatterEntries;
        }
    }

    static final class QueuePair extends Uobject<QueuePairDriver> {
        final Domain domain;
        final Transport transport;
        final boolean sharesReceives;
        final boolean signalsAll;

        /** What the program has set, as a query returns it. */
        final MemorySegment attributes = QueryQpResponse.STRUCT.create();

        /** The state that the program last asked for, which is all that a post is checked against. */
        QueuePairState askedState = QueuePairState.RESET;

        QueuePair(
                QueuePairDriver driver,
                Transport transport,
                boolean signalsAll,
                Domain domain,
                CompletionQueue sends,
                CompletionQueue receives,
                @Nullable SharedQueue shared) {
            super(driver, domain, sends, receives, shared);
            this.domain = domain;
            this.transport = transport;
            this.signalsAll = signalsAll;
            this.sharesReceives = shared != null;
        }
    }
}
