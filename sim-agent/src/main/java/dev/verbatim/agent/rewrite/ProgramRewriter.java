package dev.verbatim.agent.rewrite;

import dev.verbatim.agent.hooks.Hooks;
import dev.verbatim.agent.hooks.Site;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.constantpool.ConstantDynamicEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.reflect.AccessFlag;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Rewrites a class of the program: its monitors, clocks and hashes, and a hook before each access to memory. */
final class ProgramRewriter {
    private static final Pattern COLLECTION =
            Pattern.compile("java/util/\\w*(Map|List|Set|Queue|Deque|Collection|Vector|Stack|Hashtable)");

    /** A class of the program may inherit these from one of the JDK, which has no pauses inside. */
    private static final Pattern INHERITED = Pattern.compile(
            "get|set|put|add|remove|poll|offer|isEmpty|size|contains(Key)?|\\w+And(Get|Set)|getAnd\\w+");

    private static final Pattern SHARED_STATE =
            Pattern.compile(COLLECTION + "|java/util/(\\w*Iterator|concurrent/(?!TimeUnit|ThreadLocalRandom).*)"
                    + "|java/lang/(Thread|invoke/VarHandle)|(sun|jdk/internal)/misc/Unsafe");
    private static final Pattern NATIVE_MEMORY = Pattern.compile("java/lang/foreign/MemorySegment|java/nio/\\w*Buffer");
    private static final Pattern ONLY_READS = Pattern.compile(
            "(get(?!And)|is|contains|size|peek|has|to|current|iterator|stream|forEach|keySet|values|entrySet)\\w*");

    private final ClassModel type;
    private final String file;
    private final Set<String> finalFields;

    /** False for a class that would grow too large, and then has only its monitors and clocks changed. */
    private final boolean hooksAccesses;

    private ProgramRewriter(ClassModel type, boolean hooksAccesses) {
        this.type = type;
        this.hooksAccesses = hooksAccesses;
        this.file = type.findAttribute(Attributes.sourceFile())
                .map(source -> source.sourceFile().stringValue())
                .orElse("Unknown Source");
        this.finalFields = type.fields().stream()
                .filter(field -> field.flags().has(AccessFlag.FINAL))
                .map(field -> field.fieldName().stringValue())
                .collect(Collectors.toSet());
    }

    static byte[] rewrite(byte[] bytes) {
        ClassModel type = MethodReferences.toLambdas(Code.FILES.parse(bytes), ProgramRewriter::isHooked);
        try {
            return new ProgramRewriter(type, true).rewrite();
        } catch (IllegalArgumentException tooLarge) {
            return new ProgramRewriter(type, false).rewrite();
        }
    }

    private static boolean isHooked(MemberRefEntry method) {
        String owner = method.owner().asInternalName();
        return Code.HOOKED_NAMES.contains(method.name().stringValue())
                || SHARED_STATE.matcher(owner).matches()
                || NATIVE_MEMORY.matcher(owner).matches();
    }

    private byte[] rewrite() {
        return Code.FILES.transformClass(type, (out, element) -> {
            if (element instanceof MethodModel method
                    && method.code().isPresent()
                    && !method.methodName().equalsString("$jacocoInit")) {
                rewrite(method, out);
            } else {
                out.with(element);
            }
        });
    }

    private void rewrite(MethodModel method, ClassBuilder out) {
        // Before Java 5 a class could not name itself.
        boolean locks = method.flags().has(AccessFlag.SYNCHRONIZED)
                && (type.majorVersion() >= ClassFile.JAVA_5_VERSION
                        || !method.flags().has(AccessFlag.STATIC));
        if (locks) {
            Hooks.WERE_SYNCHRONIZED.add(
                    type.thisClass().asInternalName() + "." + method.methodName() + method.methodType());
        }
        int flags = method.flags().flagsMask() & ~(locks ? ClassFile.ACC_SYNCHRONIZED : 0);
        out.withMethod(method.methodName(), method.methodType(), flags, copy -> {
            for (MethodElement part : method) {
                if (part instanceof CodeModel) {
                    copy.withCode(builder -> write(new Code(type, method, builder), locks));
                } else if (!(part instanceof AccessFlags)) {
                    copy.with(part);
                }
            }
        });
    }

    private void write(Code code, boolean locks) {
        if (code.method.methodName().equalsString("<clinit>")) {
            // Only the first run would meet it, and no other thread may run while it holds the class's lock.
            unhook(code, 1);
            code.surround(atExit -> writeBody(code, false, atExit), List.of(), () -> unhook(code, -1));
        } else if (locks) {
            int line = code.elements.stream()
                    .filter(LineNumber.class::isInstance)
                    .findFirst()
                    .map(first -> ((LineNumber) first).line())
                    .orElse(0);
            code.out.lineNumber(line);
            access(code, "access", line, "a monitor", false);
            code.synchronize(atExit -> writeBody(code, hooksAccesses, atExit));
        } else {
            writeBody(code, hooksAccesses, () -> {});
        }
        code.finish();
    }

    private static void unhook(Code code, int change) {
        code.out.loadConstant(change);
        code.hook("unhook", "(I)V");
    }

    private void writeBody(Code code, boolean accesses, Runnable beforeReturn) {
        int line = 0;
        int probes = jacocosLocal(code);
        Set<Label> catchAlls = catchAllsOfNetty(code);
        for (int index = 0; index < code.elements.size(); index++) {
            CodeElement element = code.elements.get(index);
            line = element instanceof LineNumber number ? number.line() : line;
            if (accesses
                    && !(probes >= 0
                            && index >= 3
                            && code.elements.get(index - 3) instanceof LoadInstruction load
                            && load.slot() == probes)) {
                beforeAccess(code, index, line);
            }
            switch (element) {
                case ReturnInstruction _ -> {
                    beforeReturn.run();
                    code.out.with(element);
                }

                case LabelTarget target
                when catchAlls.contains(target.label()) -> {
                    code.out.with(target).dup();
                    code.hook("onSwallowed", "(Ljava/lang/Throwable;)V");
                }
                case InvokeInstruction call -> writeCall(code, index, call);
                case FieldInstruction field
                when isGlobalExecutor(field) -> {
                    code.out.with(field);
                    code.hook("twin", "(Ljava/lang/Object;)Ljava/lang/Object;");
                    code.out.checkcast(field.owner());
                }
                default -> code.copy(index);
            }
        }
    }

    /** Netty takes all that its handlers, listeners and tasks throw, and would only log a failed assertion. */
    private Set<Label> catchAllsOfNetty(Code code) {
        if (!type.thisClass().asInternalName().contains("io/netty/")) {
            return Set.of();
        }
        return code.elements.stream()
                .filter(ExceptionCatch.class::isInstance)
                .map(ExceptionCatch.class::cast)
                .filter(block -> block.catchType()
                        .filter(caught -> caught.name().equalsString("java/lang/Throwable"))
                        .isPresent())
                .map(ExceptionCatch::handler)
                .collect(Collectors.toSet());
    }

    /** Netty's, shaded or not. Once its thread has been killed, it never starts another. */
    private static boolean isGlobalExecutor(FieldInstruction field) {
        return field.opcode() == Opcode.GETSTATIC
                && field.name().equalsString("INSTANCE")
                && field.owner().asInternalName().endsWith("netty/util/concurrent/GlobalEventExecutor");
    }

    /** JaCoCo's probes are stores to an array, which must not change a seed's course. Returns its local, or -1. */
    private static int jacocosLocal(Code code) {
        boolean fetched = false;
        for (Instruction instruction : code.elements.stream()
                .filter(Instruction.class::isInstance)
                .map(Instruction.class::cast)
                .limit(3)
                .toList()) {
            if (fetched && instruction instanceof StoreInstruction store) {
                return store.slot();
            }
            fetched |= (instruction instanceof InvokeInstruction call
                            && call.name().equalsString("$jacocoInit"))
                    || (instruction instanceof ConstantInstruction.LoadConstantInstruction constant
                            && constant.constantEntry() instanceof ConstantDynamicEntry dynamic
                            && dynamic.name().equalsString("$jacocoData"));
        }
        return -1;
    }

    private void beforeAccess(Code code, int index, int line) {
        switch (code.elements.get(index)) {
            case FieldInstruction field -> {
                String owner = field.owner().asInternalName();
                String name = field.name().stringValue();
                if (!(field.owner().equals(type.thisClass()) && finalFields.contains(name))
                        && !owner.startsWith("java/")) {
                    boolean writes = field.opcode() == Opcode.PUTFIELD || field.opcode() == Opcode.PUTSTATIC;
                    access(code, "access", line, "the field " + name, writes);
                }
            }
            case ArrayLoadInstruction load -> access(code, "access", line, arrayOf(load.typeKind()), false);
            case ArrayStoreInstruction store -> access(code, "access", line, arrayOf(store.typeKind()), true);
            case InvokeInstruction call -> {
                String owner = call.owner().asInternalName();
                String name = call.name().stringValue();
                boolean writes = !ONLY_READS.matcher(name).matches();
                if (call.type().equalsString("()V")
                        && call.opcode() == Opcode.INVOKESTATIC
                        && (name.equals("onSpinWait") || name.equals("yield"))) {
                    access(code, "spin", line, "nothing", false);
                } else if (NATIVE_MEMORY.matcher(owner).matches()) {
                    access(code, "access", line, Site.NATIVE_MEMORY, writes);
                } else if ((!name.equals("<init>")
                                && SHARED_STATE.matcher(owner).matches())
                        || (!owner.startsWith("java/")
                                && INHERITED.matcher(name).matches())) {
                    String variable = name.equals("size") || name.equals("isEmpty")
                            ? Site.SIZE
                            : "the " + owner.substring(owner.lastIndexOf('/') + 1);
                    if (call.opcode() != Opcode.INVOKESTATIC
                            && call.opcode() != Opcode.INVOKESPECIAL
                            && COLLECTION.matcher(owner).matches()) {
                        code.withReceiver(call, () -> {
                            code.out.loadConstant(register(code, line, variable, writes));
                            code.hook("access", "(Ljava/lang/Object;I)V");
                        });
                    } else {
                        access(code, "access", line, variable, writes);
                    }
                }
            }
            default -> {
                if (code.beginsEntry(index)) {
                    access(code, "access", line, "a monitor", false);
                }
            }
        }
    }

    private static String arrayOf(TypeKind element) {
        return "an array of " + element.name().toLowerCase(Locale.ROOT) + "s";
    }

    private void access(Code code, String hook, int line, String variable, boolean writes) {
        code.out.loadConstant(register(code, line, variable, writes));
        code.hook(hook, "(I)V");
    }

    private int register(Code code, int line, String variable, boolean writes) {
        return Site.register(new Site(
                type.thisClass().asInternalName(),
                code.method.methodName().stringValue(),
                file,
                line,
                variable.intern(),
                writes));
    }

    private static void writeCall(Code code, int index, InvokeInstruction call) {
        code.beforeHashing(call);
        if (call.opcode() == Opcode.INVOKESTATIC
                && call.name().equalsString("holdsLock")
                && call.type().equalsString("(Ljava/lang/Object;)Z")) {
            code.out.dup().with(call);
            code.hook("holdsLock", "(Ljava/lang/Object;Z)Z");
        } else if (call.opcode() == Opcode.INVOKEVIRTUAL
                && call.owner().name().equalsString("java/lang/Thread")
                && (call.name().equalsString("threadId") || call.name().equalsString("getId"))) {
            // Libraries pick stripes by it.
            code.hook("threadId", "(Ljava/lang/Thread;)J");
        } else {
            code.copy(index);
        }
    }
}
