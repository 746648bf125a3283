package dev.verbatim.agent.rewrite;

import java.lang.classfile.MethodModel;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.List;

/**
 * One change to a class of the JDK.
 *
 * @param method a name, perhaps with the start of its descriptor; or {@code *} for all but the static initializer
 * @param target the field or the called method that the change concerns, if any
 * @param hook its name and descriptor
 */
record Patch(Kind kind, String method, String target, String hook) {
    enum Kind {
        /** Calls the hook first, with as many of the method's arguments as it takes, {@code this} included. */
        FIRST,
        /** The same, and returns at once if the hook gives true. */
        INSTEAD,
        /** In a simulation, returns the object that the hook gives for those arguments. */
        ANSWER,
        /** Calls the hook before each return: with the result if it returns one, and then with {@code this} if it takes more. */
        LAST,
        /** Calls the hook in place of the target. */
        CALL,
        /** Passes what is read from the target through the hook. */
        READ,
        /** Passes {@code this} through the hook, and goes on with the result. */
        THIS,
        /** Passes the target through the hook as a constructor ends. */
        FIELD,
        /** Runs the method as if the thread were outside the simulation. */
        ASIDE
    }

    static Patch first(String method, String hook) {
        return new Patch(Kind.FIRST, method, "", hook);
    }

    static Patch instead(String method, String hook) {
        return new Patch(Kind.INSTEAD, method, "", hook);
    }

    static Patch answer(String method, String hook) {
        return new Patch(Kind.ANSWER, method, "", hook);
    }

    static Patch last(String method, String hook) {
        return new Patch(Kind.LAST, method, "", hook);
    }

    static Patch call(String target, String hook) {
        return new Patch(Kind.CALL, "*", target, hook);
    }

    static Patch read(String method, String field, String hook) {
        return new Patch(Kind.READ, method, field, hook);
    }

    static Patch aside(String method) {
        return new Patch(Kind.ASIDE, method, "", "stepAside()V");
    }

    /** Applies to the public instance methods, if the method is {@code *}. */
    static Patch twin(String method) {
        return new Patch(Kind.THIS, method, "", "twin(Ljava/lang/Object;)Ljava/lang/Object;");
    }

    boolean appliesTo(MethodModel candidate) {
        String name = candidate.methodName().stringValue();
        if (method.equals("*")) {
            return kind != Kind.THIS
                    ? !name.equals("<clinit>")
                    : candidate.flags().has(AccessFlag.PUBLIC)
                            && !candidate.flags().has(AccessFlag.STATIC)
                            && !name.equals("<init>");
        }
        return method.contains("(")
                ? (name + candidate.methodType()).startsWith(method)
                : List.of(method.split("\\|", -1)).contains(name);
    }

    String hookName() {
        return hook.substring(0, hook.indexOf('('));
    }

    MethodTypeDesc hookType() {
        return MethodTypeDesc.ofDescriptor(hook.substring(hook.indexOf('(')));
    }
}
