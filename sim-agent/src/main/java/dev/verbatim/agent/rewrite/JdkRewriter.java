package dev.verbatim.agent.rewrite;

import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies {@link JdkPatches} to a class. A method that nothing concerns keeps its bytes. */
public final class JdkRewriter {

    private final ClassModel type;
    private final List<Patch> patches;
    private final Set<Patch> applied = Collections.newSetFromMap(new IdentityHashMap<>());
    private final boolean monitorsAndClocks;
    private final boolean hashes;

    private JdkRewriter(String name, ClassModel type) {
        this.type = type;
        this.patches = JdkPatches.of(name);
        this.monitorsAndClocks = JdkPatches.hasMonitorsOrClocks(name);
        this.hashes = JdkPatches.hashes(name);
    }

    /** Takes a name with slashes. */
    public static boolean concerns(String name) {
        return !JdkPatches.of(name).isEmpty() || JdkPatches.hasMonitorsOrClocks(name) || JdkPatches.hashes(name);
    }

    /**
     * Returns null if nothing changes.
     *
     * @throws IllegalStateException if a patch finds no place
     */
    public static byte @Nullable [] rewrite(String name, byte[] bytes) {
        return new JdkRewriter(name, Code.FILES.parse(bytes)).rewrite();
    }

    private byte @Nullable [] rewrite() {
        Set<MethodModel> changing = Collections.newSetFromMap(new IdentityHashMap<>());
        for (MethodModel method : type.methods()) {
            if (method.code().isPresent() && changes(method)) {
                changing.add(method);
            }
        }
        byte[] bytes = changing.isEmpty()
                ? null
                : Code.FILES.transformClass(type, (out, element) -> {
                    if (element instanceof MethodModel method && changing.contains(method)) {
                        out.transformMethod(method, (copy, part) -> {
                            if (part instanceof CodeModel) {
                                copy.withCode(builder -> write(new Code(type, method, builder)));
                            } else {
                                copy.with(part);
                            }
                        });
                    } else {
                        out.with(element);
                    }
                });
        for (Patch patch : patches) {
            if (!applied.contains(patch)) {
                throw new IllegalStateException("it has no place for " + patch);
            }
        }
        return bytes;
    }

    private boolean changes(MethodModel method) {
        boolean looksInside = monitorsAndClocks || hashes;
        for (Patch patch : patches) {
            if (patch.appliesTo(method)) {
                if (patch.kind() != Patch.Kind.CALL && patch.kind() != Patch.Kind.READ) {
                    return true;
                }
                looksInside = true;
            }
        }
        if (looksInside && !method.methodName().equalsString("<clinit>")) {
            for (CodeElement element : method.code().orElseThrow()) {
                if (concerns(element, method)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean concerns(CodeElement element, MethodModel method) {
        return switch (element) {
            case MonitorInstruction _ -> monitorsAndClocks;
            case InvokeInstruction call -> {
                String name = call.name().stringValue();
                yield (monitorsAndClocks && Code.HOOKED_NAMES.contains(name))
                        || (hashes && (name.equals("hashCode") || name.equals("identityHashCode")))
                        || find(Patch.Kind.CALL, method, call.method()) != null;
            }
            case FieldInstruction field -> find(Patch.Kind.READ, method, field.field()) != null;
            default -> false;
        };
    }

    private @Nullable Patch find(Patch.Kind kind, MethodModel method, MemberRefEntry member) {
        for (Patch patch : patches) {
            String target = patch.target();
            int dot = target.indexOf('.');
            if (patch.kind() == kind
                    && member.name().equalsString(target.substring(dot + 1))
                    && (dot < 0 || member.owner().name().equalsString(target.substring(0, dot)))
                    && patch.appliesTo(method)) {
                return patch;
            }
        }
        return null;
    }

    private void write(Code code) {
        List<Patch> own =
                patches.stream().filter(patch -> patch.appliesTo(code.method)).toList();
        own.forEach(patch -> writeStart(code, patch));
        if (own.stream().anyMatch(patch -> patch.kind() == Patch.Kind.ASIDE)) {
            code.surround(atExit -> writeBody(code, atExit), List.of(), () -> code.hook("stepBack", "()V"));
        } else {
            writeBody(code, () -> own.forEach(patch -> writeEnd(code, patch)));
        }
        code.finish();
    }

    private void writeBody(Code code, Runnable beforeReturn) {
        for (int index = 0; index < code.elements.size(); index++) {
            CodeElement element = code.elements.get(index);
            if (element instanceof ReturnInstruction) {
                beforeReturn.run();
            }
            if (element instanceof InvokeInstruction call) {
                Patch replacement = find(Patch.Kind.CALL, code.method, call.method());
                if (replacement != null) {
                    call(code, replacement);
                    continue;
                }
                if (hashes) {
                    code.beforeHashing(call);
                }
            }
            if (monitorsAndClocks) {
                code.copy(index);
            } else {
                code.out.with(element);
            }
            if (element instanceof FieldInstruction field
                    && (field.opcode() == Opcode.GETFIELD || field.opcode() == Opcode.GETSTATIC)) {
                Patch filter = find(Patch.Kind.READ, code.method, field.field());
                if (filter != null) {
                    call(code, filter);
                    if (!field.typeSymbol().isPrimitive()) {
                        code.out.checkcast(field.typeSymbol());
                    }
                }
            }
        }
    }

    private void writeStart(Code code, Patch patch) {
        switch (patch.kind()) {
            case FIRST, ASIDE -> callWithArguments(code, patch);
            case INSTEAD -> {
                callWithArguments(code, patch);
                code.leaveIfTrue(code.out::return_);
            }
            case ANSWER -> {
                code.hook("isSimulated", "()Z");
                code.leaveIfTrue(() -> {
                    callWithArguments(code, patch);
                    code.out.areturn();
                });
            }
            case THIS -> {
                code.out.aload(0);
                call(code, patch);
                code.out.checkcast(type.thisClass()).astore(0);
            }
            default -> {}
        }
    }

    private void writeEnd(Code code, Patch patch) {
        MethodTypeDesc hook = patch.hookType();
        if (patch.kind() == Patch.Kind.LAST) {
            if (hook.parameterCount() > (hook.returnType().equals(ConstantDescs.CD_void) ? 0 : 1)) {
                code.out.aload(0);
            }
            call(code, patch);
        } else if (patch.kind() == Patch.Kind.FIELD) {
            code.out.aload(0).dup().getfield(type.thisClass().asSymbol(), patch.target(), hook.returnType());
            call(code, patch);
            code.out.putfield(type.thisClass().asSymbol(), patch.target(), hook.returnType());
        }
    }

    private void callWithArguments(Code code, Patch patch) {
        int slot = 0;
        for (ClassDesc parameter : patch.hookType().parameterList()) {
            code.out.loadLocal(TypeKind.from(parameter), slot);
            slot += TypeKind.from(parameter).slotSize();
        }
        call(code, patch);
    }

    private void call(Code code, Patch patch) {
        applied.add(patch);
        code.out.invokestatic(Code.HOOKS, patch.hookName(), patch.hookType());
    }
}
