package io.muster.runtime.codec;

import io.muster.runtime.codec.ClassCode.ClassUse;
import io.muster.runtime.codec.ClassCode.MethodUse;
import io.muster.runtime.codec.ClassCode.Part;
import io.muster.runtime.codec.ClassCode.SwitchUse;
import io.muster.runtime.codec.ClassCode.Use;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Hashes one method, or one class's declaration. Constants count by value and jumps by the index of
 * the instruction that they reach, so neither the constant pool nor debugging data matters. A name
 * that may hold a compiler's number stays out of the hash, and is listed as a {@link Use}.
 *
 * <p>javac compiles a switch on an enum to {@code switch (Outer$1.$SwitchMap$E[e.ordinal()])}, and
 * numbers the keys across all the switches of a source file. This class recognizes both such a
 * switch and the code that fills its table, so that the keys can be turned back into constants.
 */
final class PartParser extends MethodVisitor {
  private static final String SWITCH_TABLE = "$SwitchMap$";

  private final ClassCode code;
  private final @Nullable String method;
  private final boolean numbered;
  private final CodeHash hash = new CodeHash();
  private final List<Use> uses = new ArrayList<>();
  private final List<Label> jumps = new ArrayList<>();
  private final Map<Label, Integer> positions = new HashMap<>();

  /** Each fills in the targets of a switch on an enum, once their positions are known. */
  private final List<Runnable> completions = new ArrayList<>();

  /** The tables that have been loaded for switches still to come, the latest first. */
  private final Deque<SwitchUse> tables = new ArrayDeque<>();

  private int position;
  private int firstLine;
  private int lastOrdinalCall = Integer.MIN_VALUE;
  private int lastOpcode;
  private int lastInteger;
  private String lastStaticField = "";
  private @Nullable String justConstructed;

  /** {@code method} is the name and descriptor under which the result goes into {@code code}. */
  PartParser(ClassCode code, @Nullable String method, boolean numbered) {
    super(Opcodes.ASM9);
    this.code = code;
    this.method = method;
    this.numbered = numbered;
  }

  Part finish() {
    for (Label jump : jumps) {
      hash.add(positionOf(jump));
    }
    for (Runnable completion : completions) {
      completion.run();
    }
    return new Part(hash.finish(), List.copyOf(uses), numbered, firstLine);
  }

  void addNumber(int number) {
    hash.add(number);
  }

  void addWord(String word) {
    hash.add(word);
  }

  void addClass(String name) {
    if (name.startsWith("[")) {
      addDescriptor(name);
      return;
    }
    code.mentioned.add(name);
    if (NumberedClasses.hasNumber(name)) {
      uses.add(new ClassUse(name));
      hash.add("");
    } else {
      hash.add(name);
    }
  }

  /** Takes a generic signature too. */
  void addDescriptor(String descriptor) {
    int done = 0;
    for (int at = descriptor.indexOf('L'); at >= 0; at = descriptor.indexOf('L', done)) {
      hash.add(descriptor.substring(done, at));
      int end = descriptor.indexOf(';', at);
      int arguments = descriptor.indexOf('<', at);
      done = end < 0 ? descriptor.length() : arguments < 0 ? end : Math.min(end, arguments);
      addClass(descriptor.substring(at + 1, done));
    }
    hash.add(descriptor.substring(done));
  }

  void addConstant(Object value) {
    if (value instanceof Type type) {
      hash.add("type");
      addDescriptor(type.getDescriptor());
    } else if (value instanceof Handle handle) {
      hash.add(handle.getTag());
      addMember(handle.getOwner(), handle.getName(), handle.getDesc());
    } else if (value instanceof ConstantDynamic dynamic) {
      Object[] arguments = new Object[dynamic.getBootstrapMethodArgumentCount()];
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = dynamic.getBootstrapMethodArgument(i);
      }
      addDynamic(
          dynamic.getName(), dynamic.getDescriptor(), dynamic.getBootstrapMethod(), arguments);
    } else {
      // How a floating-point number prints depends on the JDK.
      hash.add(value.getClass().getName());
      hash.add(
          value instanceof Double || value instanceof Float
              ? Long.toString(Double.doubleToRawLongBits(((Number) value).doubleValue()))
              : value.toString());
    }
  }

  @Override
  public void visitLabel(Label label) {
    positions.put(label, position);
  }

  @Override
  public void visitLineNumber(int line, Label start) {
    firstLine = firstLine == 0 ? line : Math.min(firstLine, line);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.ICONST_0 && opcode <= Opcodes.ICONST_5) {
      lastInteger = opcode - Opcodes.ICONST_0;
    } else if (opcode == Opcodes.IASTORE && indexesTable()) {
      code.switchTables
          .computeIfAbsent(tables.pop().table(), table -> new HashMap<>())
          .put(lastInteger, lastStaticField);
    }
    begin(opcode);
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    begin(opcode);
    hash.add(operand);
    lastInteger = operand;
  }

  @Override
  public void visitVarInsn(int opcode, int variable) {
    begin(opcode);
    hash.add(variable);
  }

  @Override
  public void visitIincInsn(int variable, int increment) {
    visitVarInsn(Opcodes.IINC, variable);
    hash.add(increment);
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    begin(opcode);
    addClass(type);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    visitTypeInsn(Opcodes.MULTIANEWARRAY, descriptor);
    hash.add(dimensions);
  }

  @Override
  public void visitLdcInsn(Object value) {
    begin(Opcodes.LDC);
    addConstant(value);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (justConstructed != null && (opcode == Opcodes.PUTSTATIC || opcode == Opcodes.PUTFIELD)) {
      code.fieldOfInstance.put(justConstructed, name);
    }
    begin(opcode);
    if (opcode == Opcodes.GETSTATIC && name.startsWith(SWITCH_TABLE)) {
      tables.push(new SwitchUse(owner, name, new TreeMap<>()));
    } else {
      lastStaticField = name;
      addMember(owner, name, descriptor);
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    begin(opcode);
    addMember(owner, name, descriptor);
    if (name.equals("ordinal")) {
      lastOrdinalCall = position;
    } else if (name.equals("<init>") && NumberedClasses.hasNumber(owner)) {
      justConstructed = owner;
    }
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    begin(Opcodes.INVOKEDYNAMIC);
    addDynamic(name, descriptor, bootstrap, arguments);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    begin(opcode);
    jumps.add(target);
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... targets) {
    int[] keys = new int[targets.length];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = min + i;
    }
    visitLookupSwitchInsn(otherwise, keys, targets);
  }

  /** Both kinds of switch hash alike, since the compiler chooses by how dense the keys are. */
  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
    SwitchUse onEnum = lastOpcode == Opcodes.IALOAD && indexesTable() ? tables.pop() : null;
    visitJumpInsn(Opcodes.LOOKUPSWITCH, otherwise);
    for (int i = 0; i < keys.length; i++) {
      int key = keys[i];
      Label target = targets[i];
      if (target.equals(otherwise)) {
        continue;
      }
      if (onEnum != null) {
        completions.add(() -> onEnum.targets().put(key, positionOf(target)));
      } else {
        hash.add(Integer.toString(key));
        jumps.add(target);
      }
    }
    if (onEnum != null) {
      uses.add(onEnum);
    }
  }

  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
    addDescriptor(type == null ? "" : "L" + type + ";");
    jumps.addAll(List.of(start, end, handler));
  }

  @Override
  public void visitEnd() {
    code.methods.put(Objects.requireNonNull(method), finish());
  }

  private void begin(int opcode) {
    hash.add(opcode);
    position++;
    lastOpcode = opcode;
    justConstructed = null;
  }

  /** Returns whether a table is loaded, and the last instruction but one called {@code ordinal}. */
  private boolean indexesTable() {
    return !tables.isEmpty() && lastOrdinalCall == position - 1;
  }

  private int positionOf(Label label) {
    return Objects.requireNonNull(positions.get(label));
  }

  private void addMember(String owner, String name, String descriptor) {
    if (name.contains("$") && descriptor.startsWith("(")) {
      code.mentioned.add(owner);
      uses.add(new MethodUse(owner, name + descriptor));
    } else {
      addClass(owner);
      hash.add(name);
    }
    addDescriptor(descriptor);
  }

  private void addDynamic(String name, String descriptor, Handle bootstrap, Object[] arguments) {
    hash.add(name);
    addDescriptor(descriptor);
    addConstant(bootstrap);
    hash.add(arguments.length);
    for (Object argument : arguments) {
      addConstant(argument);
    }
  }
}
