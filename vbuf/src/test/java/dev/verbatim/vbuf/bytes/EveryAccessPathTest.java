package dev.verbatim.vbuf.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.RandomDataInput;
import net.openhft.chronicle.bytes.StopCharTester;
import net.openhft.chronicle.bytes.StopCharTesters;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Calls every method of {@code Bytes} and {@code BytesStore} whose arguments it can make up, so that a path that a new
 * Chronicle adds is covered too. Each call runs twice, with other values in the memory that it must not touch: a write
 * there shows in the memory, and a read as a difference between the two outcomes.
 */
class EveryAccessPathTest {
    private static final int GUARD_BYTES = 128;
    private static final int VIEW_BYTES = 24;
    private static final long[] NUMBERS = {-8, 0, 5, VIEW_BYTES - 1, VIEW_BYTES + 8};
    private static final String TEXT = "0123456789012345678901234567890123456789";

    /** These take a raw address or a field offset, which cannot be made up safely, or name the view itself. */
    private static final Pattern SKIPPED = Pattern.compile("native.*|unsafe.*|referenceId|referenceName");

    enum State {
        WRITABLE,
        READ_ONLY,
        REVOKED
    }

    private final MemorySegment memory = Arena.ofAuto().allocate(2 * GUARD_BYTES + VIEW_BYTES, 8);
    private final BytesView view = new BytesView(true);

    @ParameterizedTest
    @EnumSource
    void noMethodReachesMemoryThatItMayNot(State state) throws IllegalAccessException {
        int called = 0;
        for (Class<?> type : List.of(Bytes.class, BytesStore.class)) {
            for (Method method : type.getMethods()) {
                if (Modifier.isStatic(method.getModifiers())
                        || SKIPPED.matcher(method.getName()).matches()
                        || Stream.of(method.getParameterTypes()).anyMatch(parameter -> make(parameter, 0) == null)) {
                    continue;
                }
                called++;
                for (int choice = 0; choice < Math.powExact(NUMBERS.length, numbersIn(method)); choice++) {
                    assertThat(call(type, method, choice, state, (byte) '1'))
                            .as("%s, choice %d", method, choice)
                            .isEqualTo(call(type, method, choice, state, (byte) '2'));
                }
            }
        }
        assertThat(called).isGreaterThan(350);
    }

    private String call(Class<?> type, Method method, int choice, State state, byte guard)
            throws IllegalAccessException {
        memory.fill(guard);
        if (state != State.REVOKED) {
            memory.asSlice(GUARD_BYTES, VIEW_BYTES).fill((byte) '7');
        }
        byte[] before = memory.toArray(ValueLayout.JAVA_BYTE);
        Bytes<?> bytes = state == State.READ_ONLY
                ? view.forReading(memory, GUARD_BYTES, VIEW_BYTES)
                : view.forAppending(memory, GUARD_BYTES, VIEW_BYTES, VIEW_BYTES - 4);
        Object target = type == Bytes.class ? bytes : bytes.bytesStore();
        if (state == State.REVOKED) {
            view.revoke();
        }
        List<Object> arguments = new ArrayList<>();
        int rest = choice;
        for (Class<?> parameter : method.getParameterTypes()) {
            arguments.add(make(parameter, NUMBERS[rest % NUMBERS.length]));
            rest /= isNumber(parameter) ? NUMBERS.length : 1;
        }
        Object outcome;
        try {
            outcome = method.invoke(target, arguments.toArray());
        } catch (InvocationTargetException e) {
            outcome = e.getCause().getClass().getName();
        }
        if (state == State.WRITABLE) {
            MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, GUARD_BYTES, before, GUARD_BYTES, VIEW_BYTES);
        }
        assertThat(memory.mismatch(MemorySegment.ofArray(before)))
                .as("%s, choice %d", method, choice)
                .isEqualTo(-1);
        return describe(outcome)
                + arguments.stream().map(EveryAccessPathTest::describe).toList()
                + bytes;
    }

    private static int numbersIn(Method method) {
        return (int) Stream.of(method.getParameterTypes())
                .filter(EveryAccessPathTest::isNumber)
                .count();
    }

    private static boolean isNumber(Class<?> type) {
        return type == long.class || type == int.class;
    }

    @SuppressWarnings("UnnecessaryStringBuilder") // The method that is called needs one.
    private static Object make(Class<?> type, long number) {
        if (type == Bytes.class || type == BytesStore.class || type == RandomDataInput.class) {
            return Bytes.allocateElasticOnHeap(128).append8bit(TEXT);
        }
        if (type == StopCharTester.class) {
            return StopCharTesters.SPACE_STOP;
        }
        return switch (type.getSimpleName()) {
            case "long" -> Long.valueOf(number);
            case "int" -> Integer.valueOf((int) number);
            case "short" -> Short.valueOf((short) 9);
            case "byte" -> Byte.valueOf((byte) '1');
            case "char" -> Character.valueOf('1');
            case "float" -> Float.valueOf(1234.5f);
            case "double" -> Double.valueOf(1234.5);
            case "boolean" -> true;
            case "byte[]" -> new byte[TEXT.length()];
            case "char[]" -> TEXT.toCharArray();
            case "String", "CharSequence" -> TEXT;
            case "StringBuilder", "Appendable" -> new StringBuilder();
            case "ByteBuffer" -> ByteBuffer.allocate(TEXT.length());
            default -> null;
        };
    }

    private static String describe(Object value) {
        return switch (value) {
            case byte[] array -> Arrays.toString(array);
            case char[] array -> new String(array);
            case ByteBuffer buffer ->
                describe(MemorySegment.ofBuffer(buffer.duplicate().clear()).toArray(ValueLayout.JAVA_BYTE));
            case Number _, Boolean _, Character _, CharSequence _ -> value.toString();
            case null, default -> "";
        };
    }
}
