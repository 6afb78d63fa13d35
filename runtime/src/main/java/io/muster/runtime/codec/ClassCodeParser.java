package io.muster.runtime.codec;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Reads a class file into a {@link ClassCode}, with a {@link PartParser} for each of its parts. */
final class ClassCodeParser extends ClassVisitor {
  private final ClassCode code = new ClassCode();
  private final PartParser declaration = new PartParser(code, null, false);
  private String className = "";

  private ClassCodeParser() {
    super(Opcodes.ASM9);
  }

  /** Throws a {@link RuntimeException} if the file holds something that ASM does not know. */
  static ClassCode parse(byte[] file) {
    ClassCodeParser parser = new ClassCodeParser();
    ClassFiles.visit(file, parser);
    parser.code.declaration = parser.declaration.finish();
    return parser.code;
  }

  @Override
  public void visit(
      int version,
      int access,
      String name,
      @Nullable String signature,
      @Nullable String superName,
      String[] interfaces) {
    className = name;
    declaration.addNumber(access & (Opcodes.ACC_INTERFACE | Opcodes.ACC_ENUM));
    // Two type tokens, such as new TypeReference<List<String>>() {}, differ only in their
    // signature.
    declaration.addDescriptor(signature == null ? "" : signature);
    declaration.addClass(superName == null ? "" : superName);
    for (String each : interfaces) {
      declaration.addClass(each);
    }
  }

  @Override
  public void visitSource(@Nullable String source, @Nullable String debug) {
    code.sourceFile = source == null ? "" : source.replace('/', '_');
  }

  @Override
  public void visitOuterClass(String owner, @Nullable String method, @Nullable String descriptor) {
    // Some compilers name the body of a lambda here, as in lambda$main$0.
    if (method != null) {
      code.enclosingMethod = method.startsWith("lambda$") ? method.split("\\$", -1)[1] : method;
    }
  }

  @Override
  public void visitInnerClass(
      String name, @Nullable String outer, @Nullable String simpleName, int access) {
    if (name.equals(className) && outer != null) {
      declaration.addClass(outer);
    } else if (NumberedClasses.hasNumber(name)) {
      code.nested.add(name);
    }
  }

  @Override
  public @Nullable FieldVisitor visitField(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      @Nullable Object value) {
    declaration.addNumber(access & 0xffff);
    declaration.addWord(name);
    declaration.addDescriptor(descriptor);
    if (value != null) {
      declaration.addConstant(value);
    } else if ((access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_STATIC) {
      code.hasStaticState = true;
    }
    return null;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    if (name.equals("$deserializeLambda$")) {
      // It only repeats the class's lambdas, by their numbered names.
      return null;
    }
    // Kotlin does not mark the bodies of its lambdas as synthetic.
    boolean numbered =
        name.contains("$lambda")
            || (name.contains("$")
                && (access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE))
                    == Opcodes.ACC_SYNTHETIC);
    PartParser method = new PartParser(code, name + descriptor, numbered);
    method.addNumber(access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNCHRONIZED));
    method.addDescriptor(descriptor);
    if (!numbered) {
      method.addWord(name);
    } else if ((access & Opcodes.ACC_STATIC) == 0) {
      method.addClass(className);
    }
    return method;
  }
}
