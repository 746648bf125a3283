package dev.verbatim.model.pool;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stands between the library and an object, to see some of its calls and answer them. */
final class Spy {
    /** Takes the place of a method. */
    interface Answer {
        @Nullable
        Object to(Object[] arguments);
    }

    private Spy() {}

    /** Returns an object that answers the methods of the given names so, and passes all others on. */
    static <T> T on(Class<T> type, T target, Map<String, Answer> answers) {
        Class<?>[] interfaces = Stream.concat(
                        Stream.of(type), Stream.of(target.getClass().getInterfaces()))
                .filter(each -> Modifier.isPublic(each.getModifiers()))
                .distinct()
                .toArray(Class<?>[]::new);
        return type.cast(Proxy.newProxyInstance(Spy.class.getClassLoader(), interfaces, (_, method, arguments) -> {
            Answer answer = answers.get(method.getName());
            try {
                return answer == null ? method.invoke(target, arguments) : answer.to(arguments);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
            }
        }));
    }

    /** Answers a method that has no result. */
    static Answer running(Runnable action) {
        return _ -> {
            action.run();
            return null;
        };
    }
}
