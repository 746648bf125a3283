package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * One step of a queue pair's state machine, with the attributes that it sets: the argument of {@code ibv_modify_qp}.
 * Immutable. {@link QueuePair#connect(QueuePairAddress)} takes the usual steps for you.
 *
 * {@snippet :
 * qp.modify(Transition.to(INIT).with(PORT, 1).with(PARTITION_INDEX, 0).access(Access.setOf(REMOTE_READ)));
 * }
 */
public final class Transition {
    private final QueuePairState target;
    private final Map<QueuePairAttribute, Object> values = new EnumMap<>(QueuePairAttribute.class);

    private Transition(QueuePairState target) {
        this.target = requireNonNull(target, "target");
    }

    /** Returns a step to the given state, with no attributes. */
    public static Transition to(QueuePairState target) {
        return new Transition(target);
    }

    /**
     * Sets a numeric attribute.
     *
     * @throws IllegalArgumentException if the value is out of range, or the attribute is not a number
     */
    public Transition with(QueuePairAttribute attribute, int value) {
        return put(attribute, attribute.check(value));
    }

    /** Leaves an attribute out. */
    public Transition without(QueuePairAttribute attribute) {
        Transition changed = copy();
        changed.values.remove(attribute);
        return changed;
    }

    /** Returns the state that the step leads to. */
    public QueuePairState target() {
        return target;
    }

    /** Returns the attributes that are set, in declaration order. */
    public Set<QueuePairAttribute> attributes() {
        return Collections.unmodifiableSet(values.keySet());
    }

    /** Returns a numeric attribute, if it is set. */
    public OptionalInt get(QueuePairAttribute attribute) {
        return values.get(attribute) instanceof Integer value ? OptionalInt.of(value) : OptionalInt.empty();
    }

    /** Sets what peers may do. Local rights mean nothing on a queue pair and are left out. */
    public Transition access(Set<Access> rights) {
        return put(
                QueuePairAttribute.ACCESS,
                new Rights(Access.setOf(rights.stream().filter(Access::isRemote).toList())));
    }

    /** Returns what peers may do, if that is set. */
    public Optional<Set<Access>> access() {
        return find(QueuePairAttribute.ACCESS, Rights.class).map(Rights::remote);
    }

    /** Sets the way to the peer. */
    public Transition path(AddressVector path) {
        return put(QueuePairAttribute.PATH, path);
    }

    /** Returns the way to the peer, if that is set. */
    public Optional<AddressVector> path() {
        return find(QueuePairAttribute.PATH, AddressVector.class);
    }

    /** Sets the path's MTU. */
    public Transition mtu(Mtu mtu) {
        return put(QueuePairAttribute.MTU, mtu);
    }

    /** Returns the path's MTU, if that is set. */
    public Optional<Mtu> mtu() {
        return find(QueuePairAttribute.MTU, Mtu.class);
    }

    private record Rights(Set<Access> remote) {}

    private <T> Optional<T> find(QueuePairAttribute attribute, Class<T> type) {
        return Optional.ofNullable(values.get(attribute)).map(type::cast);
    }

    private Transition put(QueuePairAttribute attribute, Object value) {
        Transition changed = copy();
        changed.values.put(attribute, requireNonNull(value, attribute.name()));
        return changed;
    }

    private Transition copy() {
        Transition copy = new Transition(target);
        copy.values.putAll(values);
        return copy;
    }

    @Override
    public String toString() {
        return "to " + target + " " + values;
    }
}
