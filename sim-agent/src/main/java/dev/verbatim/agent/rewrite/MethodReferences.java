package dev.verbatim.agent.rewrite;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.MethodHandleEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Turns references such as {@code System::nanoTime} and {@code list::add} into lambdas, whose calls can be rewritten. A
 * serializable one must keep its target, and is left as it is.
 */
final class MethodReferences {
    private static final int FLAGS = ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC | ClassFile.ACC_SYNTHETIC;

    private final ClassModel type;
    private final Predicate<MemberRefEntry> hooked;
    private final List<Lambda> lambdas = new ArrayList<>();
    private int line;

    private record Lambda(String name, MethodTypeDesc type, MethodHandleEntry target, int line) {
        void write(CodeBuilder out) {
            out.lineNumber(line);
            for (int index = 0; index < type.parameterCount(); index++) {
                out.loadLocal(TypeKind.from(type.parameterType(index)), out.parameterSlot(index));
            }
            Opcode opcode = switch (target.kind()) {
                case MethodHandleInfo.REF_invokeStatic -> Opcode.INVOKESTATIC;
                case MethodHandleInfo.REF_invokeVirtual -> Opcode.INVOKEVIRTUAL;
                default -> Opcode.INVOKEINTERFACE;
            };
            out.invoke(opcode, target.reference()).return_(TypeKind.from(type.returnType()));
        }
    }

    private MethodReferences(ClassModel type, Predicate<MemberRefEntry> hooked) {
        this.type = type;
        this.hooked = hooked;
    }

    static ClassModel toLambdas(ClassModel type, Predicate<MemberRefEntry> hooked) {
        MethodReferences references = new MethodReferences(type, hooked);
        for (PoolEntry entry : type.constantPool()) {
            if (references.isHooked(entry)) {
                return Code.FILES.parse(references.rewrite());
            }
        }
        return type;
    }

    private boolean isHooked(PoolEntry entry) {
        return entry instanceof MethodHandleEntry handle
                && List.of(
                                MethodHandleInfo.REF_invokeStatic,
                                MethodHandleInfo.REF_invokeVirtual,
                                MethodHandleInfo.REF_invokeInterface)
                        .contains(handle.kind())
                && hooked.test(handle.reference());
    }

    private byte[] rewrite() {
        return Code.FILES.transformClass(
                type,
                ClassTransform.transformingMethods((copy, part) -> {
                            if (part instanceof CodeModel code) {
                                copy.withCode(out -> {
                                    code.forEach(element -> copy(out, element));
                                    code.findAttribute(Attributes.stackMapTable())
                                            .ifPresent(frames -> out.with(StackMapTableAttribute.of(frames.entries())));
                                });
                            } else {
                                copy.with(part);
                            }
                        })
                        .andThen(ClassTransform.endHandler(out -> lambdas.forEach(
                                lambda -> out.withMethodBody(lambda.name, lambda.type, FLAGS, lambda::write)))));
    }

    private void copy(CodeBuilder out, CodeElement element) {
        line = element instanceof LineNumber number ? number.line() : line;
        if (element instanceof InvokeDynamicInstruction call
                && call.bootstrapMethod().methodName().equals("metafactory")
                && call.invokedynamic().bootstrap().arguments().get(1) instanceof MethodHandleEntry target
                && isHooked(target)) {
            List<ConstantDesc> arguments = call.bootstrapArgs();
            out.invokedynamic(
                    call.invokedynamic().asSymbol().withArgs(arguments.get(0), add(call, target), arguments.get(2)));
        } else {
            out.with(element);
        }
    }

    private DirectMethodHandleDesc add(InvokeDynamicInstruction call, MethodHandleEntry target) {
        MethodTypeDesc signature = target.asSymbol().invocationType();
        // What is captured must have the very type of its parameter.
        List<ClassDesc> captured = call.typeSymbol().parameterList();
        for (int index = 0; index < captured.size(); index++) {
            signature = signature.changeParameterType(index, captured.get(index));
        }
        Lambda lambda =
                new Lambda("lambda$" + target.reference().name() + "$of$" + lambdas.size(), signature, target, line);
        lambdas.add(lambda);
        DirectMethodHandleDesc.Kind kind = type.flags().has(AccessFlag.INTERFACE)
                ? DirectMethodHandleDesc.Kind.INTERFACE_STATIC
                : DirectMethodHandleDesc.Kind.STATIC;
        return MethodHandleDesc.ofMethod(kind, type.thisClass().asSymbol(), lambda.name, signature);
    }
}
