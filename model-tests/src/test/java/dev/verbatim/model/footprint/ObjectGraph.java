package dev.verbatim.model.footprint;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Weighs what some objects keep reachable. It counts 8 bytes for each header and field rather than asking the JVM, so
 * the result depends on neither the collector nor other tests.
 */
final class ObjectGraph {
    private static final int WORD_BYTES = 8;

    /** These lead to all of the JVM, or keep nothing alive. */
    private static final List<Class<?>> BORDERS =
            List.of(Class.class, ClassLoader.class, Module.class, Thread.class, Reference.class);

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> level = type; level != null; level = level.getSuperclass()) {
                for (Field field : level.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                        fields.add(field);
                    }
                }
            }
            return fields;
        }
    };

    private record Held(Object object, String holder) {}

    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Held> unvisited = new ArrayDeque<>();
    private final Map<String, Long> bytesByHolder = new TreeMap<>();

    private ObjectGraph() {}

    /** Returns the bytes behind each field of the project's classes. The JDK's objects count for the field above them. */
    static Map<String, Long> weigh(Collection<?> roots) {
        ObjectGraph graph = new ObjectGraph();
        roots.forEach(root -> graph.reach(root, "the roots"));
        while (!graph.unvisited.isEmpty()) {
            Held next = graph.unvisited.remove();
            graph.bytesByHolder.merge(next.holder(), WORD_BYTES + graph.visit(next.object(), next.holder()), Long::sum);
        }
        return graph.bytesByHolder;
    }

    private void reach(@Nullable Object object, String holder) {
        if (object != null && seen.add(object) && BORDERS.stream().noneMatch(border -> border.isInstance(object))) {
            unvisited.add(new Held(object, holder));
        }
    }

    private long visit(Object object, String holder) {
        Collection<?> elements = elementsOf(object);
        elements.forEach(element -> reach(element, holder));
        List<Field> fields = FIELDS.get(object.getClass());
        for (Field field : fields) {
            if (!field.getType().isPrimitive()) {
                Class<?> owner = field.getDeclaringClass();
                boolean named = owner.getPackageName().startsWith("dev.verbatim") && !owner.isHidden();
                reach(read(field, object), named ? owner.getName() + "." + field.getName() : holder);
            }
        }
        return (long) (fields.size() + elements.size()) * WORD_BYTES + primitiveBytesOf(object);
    }

    /** The JDK's fields are closed to reflection, so its containers are asked for their contents. */
    private static Collection<?> elementsOf(Object object) {
        return switch (object) {
            case Object[] array -> Arrays.asList(array);
            case Collection<?> collection -> collection;
            case Map<?, ?> map ->
                Stream.concat(map.keySet().stream(), map.values().stream()).toList();
            case Optional<?> optional -> optional.stream().toList();
            case AtomicReference<?> reference ->
                Stream.ofNullable(reference.get()).toList();
            case AtomicReferenceArray<?> array ->
                IntStream.range(0, array.length()).mapToObj(array::get).toList();
            default -> List.of();
        };
    }

    private static long primitiveBytesOf(Object object) {
        return switch (object) {
            case Object[] _ -> 0;
            case byte[] bytes -> bytes.length;
            case BitSet bits -> bits.size() / Byte.SIZE;
            case MemorySegment segment -> segment.isNative() ? 0 : segment.byteSize();
            default -> object.getClass().isArray() ? (long) Array.getLength(object) * WORD_BYTES : 0;
        };
    }

    private static @Nullable Object read(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException e) {
            throw new LinkageError(field + " was made accessible", e);
        }
    }
}
