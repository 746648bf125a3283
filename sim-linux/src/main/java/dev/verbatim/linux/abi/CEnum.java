package dev.verbatim.linux.abi;

import java.util.List;
import java.util.Optional;

/** A C enum that counts from 0. Java's enums have its names, without the prefix. */
public record CEnum(String prefix, List<String> names) {
    CEnum(String prefix, String names) {
        this(prefix, List.of(names.strip().split("\\s+", -1)));
    }

    public int codeOf(Enum<?> constant) {
        assert names.contains(constant.name()) : constant;
        return names.indexOf(constant.name());
    }

    /** Returns the Java constant of a code, if there is one. */
    public <E extends Enum<E>> Optional<E> find(E[] constants, long code) {
        if (code >= 0 && code < names.size()) {
            for (E constant : constants) {
                if (constant.name().equals(names.get((int) code))) {
                    return Optional.of(constant);
                }
            }
        }
        return Optional.empty();
    }
}
