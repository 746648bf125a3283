package dev.verbatim.agent.rewrite;

import dev.verbatim.agent.hooks.Hooks;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.StackMapFrameInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.ObjectVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.SimpleVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.VerificationTypeInfo;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One method's code as it is rewritten. The changes add no branch but at the start and in one handler, so the method's own
 * stack map holds, and no class has to be looked up to make another.
 */
final class Code {
    static final ClassFile FILES =
            ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS, ClassFile.DeadCodeOption.KEEP_DEAD_CODE);

    static final ClassDesc HOOKS = ClassDesc.of(Hooks.class.getName());

    /** The names of the methods that {@link #copy} may replace. */
    static final List<String> HOOKED_NAMES =
            List.of("nanoTime", "currentTimeMillis", "availableProcessors", "wait", "notify", "notifyAll");

    private static final String OBJECT = "Ljava/lang/Object;";

    final CodeBuilder out;
    final List<CodeElement> elements;
    final MethodModel method;

    private final ClassModel type;
    private final CodeModel original;
    private final List<StackMapFrameInfo> frames;
    private final boolean pairsMonitors;

    Code(ClassModel type, MethodModel method, CodeBuilder out) {
        this.type = type;
        this.method = method;
        this.out = out;
        this.original = method.code().orElseThrow();
        this.elements = original.elementList().stream()
                .filter(element -> !(element instanceof StackMapTableAttribute))
                .toList();
        this.frames = new ArrayList<>(original.findAttribute(Attributes.stackMapTable())
                .map(StackMapTableAttribute::entries)
                .orElse(List.of()));
        this.pairsMonitors = IntStream.range(0, elements.size())
                .allMatch(index -> opcodeAt(index) != Opcode.MONITORENTER || entersAsJavac(index - 2));
    }

    @Nullable
    Opcode opcodeAt(int index) {
        return index >= 0 && index < elements.size() && elements.get(index) instanceof Instruction instruction
                ? instruction.opcode()
                : null;
    }

    boolean isStatic() {
        return method.flags().has(AccessFlag.STATIC);
    }

    void hook(String name, String descriptor) {
        out.invokestatic(HOOKS, name, MethodTypeDesc.ofDescriptor(descriptor));
    }

    // ---- Monitors and clocks, which are the same in the JDK and in the program

    /** Returns whether an element begins the entry of a monitor. */
    boolean beginsEntry(int index) {
        return pairsMonitors ? entersAsJavac(index) : opcodeAt(index) == Opcode.MONITORENTER;
    }

    private boolean entersAsJavac(int index) {
        return opcodeAt(index) == Opcode.DUP
                && opcodeAt(index + 2) == Opcode.MONITORENTER
                && elements.get(index + 1) instanceof StoreInstruction;
    }

    /**
     * Copies an element, or its replacement if it concerns a monitor or a clock. HotSpot compiles a method only if it can
     * see that each exit is of the value entered, so where javac keeps that in a local, the hook's result goes there.
     */
    void copy(int index) {
        CodeElement element = elements.get(index);
        if (beginsEntry(index)) {
            hook("enter", "(" + OBJECT + ")" + OBJECT);
        } else if (opcodeAt(index) == Opcode.MONITOREXIT) {
            exit(pairsMonitors);
        } else if (element instanceof InvokeInstruction call && replace(call)) {
            return;
        }
        out.with(element);
    }

    private void exit(boolean keepsValue) {
        if (keepsValue) {
            out.dup();
        }
        hook("exit", "(" + OBJECT + ")" + OBJECT);
        if (keepsValue) {
            out.pop();
        }
    }

    /** Calls the hook that stands for a method, if there is one. */
    private boolean replace(InvokeInstruction call) {
        boolean isStatic = call.opcode() == Opcode.INVOKESTATIC;
        String owner = call.owner().asInternalName();
        String name = call.name().stringValue();
        String descriptor = call.type().stringValue();
        String hook = switch (name) {
            case "nanoTime", "currentTimeMillis" -> owner.equals("java/lang/System") ? name : null;
            case "availableProcessors" -> owner.equals("java/lang/Runtime") ? name : null;
            case "wait" -> !isStatic && Set.of("()V", "(J)V", "(JI)V").contains(descriptor) ? "await" : null;
            case "notify" -> !isStatic && descriptor.equals("()V") ? "signal" : null;
            case "notifyAll" -> !isStatic && descriptor.equals("()V") ? "signalAll" : null;
            default -> null;
        };
        if (hook != null) {
            String receiver = isStatic ? "" : hook.equals("availableProcessors") ? "Ljava/lang/Runtime;" : OBJECT;
            hook(hook, "(" + receiver + descriptor.substring(1));
        }
        return hook != null;
    }

    /** Puts a copy of a call's receiver on the stack, for code that takes it off. */
    void withReceiver(InvokeInstruction call, Runnable consumer) {
        List<TypeKind> arguments =
                call.typeSymbol().parameterList().stream().map(TypeKind::from).toList();
        // Beyond the method's own locals, and the one for its monitor.
        int first = ((CodeAttribute) original).maxLocals() + 1;
        for (int index = arguments.size() - 1; index >= 0; index--) {
            out.storeLocal(arguments.get(index), first + 2 * index);
        }
        out.dup();
        consumer.run();
        for (int index = 0; index < arguments.size(); index++) {
            out.loadLocal(arguments.get(index), first + 2 * index);
            if (arguments.get(index) == TypeKind.REFERENCE) {
                // An interpreted frame would keep it from the collector.
                out.aconst_null().astore(first + 2 * index);
            }
        }
    }

    /** Has the object whose hash a call asks for be given one first. */
    void beforeHashing(InvokeInstruction call) {
        boolean hashes = call.opcode() == Opcode.INVOKESTATIC
                ? call.name().equalsString("identityHashCode")
                        && call.owner().name().equalsString("java/lang/System")
                : call.name().equalsString("hashCode") && call.type().equalsString("()I");
        if (hashes) {
            out.dup();
            hook("hashing", "(" + OBJECT + ")V");
        }
    }

    // ---- The two changes that need frames

    /** Leaves the method by the given code if the value on the stack is true. It must come before all else. */
    void leaveIfTrue(Runnable exit) {
        Label goOn = out.newLabel();
        out.ifeq(goOn);
        exit.run();
        out.labelBinding(goOn).nop();
        List<VerificationTypeInfo> locals = new ArrayList<>();
        if (!isStatic()) {
            locals.add(ObjectVerificationTypeInfo.of(type.thisClass()));
        }
        for (ClassDesc parameter : method.methodTypeSymbol().parameterList()) {
            locals.add(
                    switch (TypeKind.from(parameter)) {
                        case REFERENCE -> ObjectVerificationTypeInfo.of(parameter);
                        case LONG -> SimpleVerificationTypeInfo.LONG;
                        default -> SimpleVerificationTypeInfo.INTEGER;
                    });
        }
        frames.addFirst(StackMapFrameInfo.of(goOn, locals, List.of()));
    }

    /** Makes a synchronized method a block around its body. */
    void synchronize(Consumer<Runnable> body) {
        int slot = ((CodeAttribute) original).maxLocals();
        frames.replaceAll(
                frame -> StackMapFrameInfo.of(frame.target(), withObjectAt(slot, frame.locals()), frame.stack()));
        if (isStatic()) {
            out.ldc(type.thisClass());
        } else {
            out.aload(0);
        }
        hook("enter", "(" + OBJECT + ")" + OBJECT);
        out.dup().astore(slot).monitorenter();
        surround(body, withObjectAt(slot, List.of()), () -> {
            out.aload(slot);
            exit(true);
            out.monitorexit();
        });
    }

    private static List<VerificationTypeInfo> withObjectAt(int slot, List<VerificationTypeInfo> locals) {
        List<VerificationTypeInfo> more = new ArrayList<>(locals);
        int used = locals.size()
                + (int) locals.stream()
                        .filter(local ->
                                local == SimpleVerificationTypeInfo.LONG || local == SimpleVerificationTypeInfo.DOUBLE)
                        .count();
        more.addAll(Collections.nCopies(slot - used, SimpleVerificationTypeInfo.TOP));
        more.add(ObjectVerificationTypeInfo.of(ConstantDescs.CD_Object));
        return more;
    }

    /** Writes a body, which is given what to write before each return, and does the same when it throws. */
    void surround(Consumer<Runnable> body, List<VerificationTypeInfo> locals, Runnable atExit) {
        Label start = out.newBoundLabel();

        body.accept(atExit);
        Label handler = out.newBoundLabel();
        atExit.run();
        Label end = out.newBoundLabel();
        out.athrow().exceptionCatchAll(start, end, handler);
        frames.add(StackMapFrameInfo.of(
                handler, locals, List.of(ObjectVerificationTypeInfo.of(ConstantDescs.CD_Throwable))));
    }

    void finish() {
        if (!frames.isEmpty() && type.majorVersion() >= ClassFile.JAVA_6_VERSION) {
            out.with(StackMapTableAttribute.of(frames));
        }
    }
}
