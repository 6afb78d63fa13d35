package io.muster.runtime.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Gets a lookup from the module of a class that has another loader than Muster's, or is in a named
 * module. It defines a small class in that class's package, which must be open to Muster.
 */
final class ModuleLookup {
  private static final String METHOD = "lookup";

  private ModuleLookup() {}

  static synchronized Lookup beside(Lookup inPackage) throws ReflectiveOperationException {
    Class<?> home = inPackage.lookupClass();
    String name = ClassCode.nameOf(home) + "$$MusterLookup";
    Class<?> helper = ClassCode.resolve(name, home);
    if (helper == null || helper.getClassLoader() != home.getClassLoader()) {
      helper = inPackage.defineClass(helperNamed(name));
    }
    var method = helper.getDeclaredMethod(METHOD);
    method.setAccessible(true);
    return (Lookup) method.invoke(null);
  }

  private static byte[] helperNamed(String name) {
    String descriptor = MethodType.methodType(Lookup.class).descriptorString();
    ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    file.visit(
        Opcodes.V11,
        Opcodes.ACC_FINAL | Opcodes.ACC_SYNTHETIC,
        name,
        null,
        "java/lang/Object",
        null);
    MethodVisitor code =
        file.visitMethod(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC, METHOD, descriptor, null, null);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, ClassCode.nameOf(MethodHandles.class), METHOD, descriptor, false);
    code.visitInsn(Opcodes.ARETURN);
    code.visitMaxs(0, 0);
    return file.toByteArray();
  }
}
