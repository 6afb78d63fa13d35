package io.muster.runtime.resilient;

import io.muster.runtime.codec.ClassFiles;
import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Finds out whether a program can make a call more than once, as a sweep over cases does. If it
 * cannot, the loop that it calls there is the same loop in every start of the job, whatever it
 * captures.
 */
final class Repetition extends MethodVisitor {
  private final int line;
  private final List<Integer> lines = new ArrayList<>();

  /** For each label so far, the index in {@link #lines} of the line that it is in. */
  private final Map<Label, Integer> labels = new HashMap<>();

  private boolean inCycle;

  private Repetition(int line) {
    super(Opcodes.ASM9);
    this.line = line;
  }

  /** Takes a stack from {@link LoopCall#frames}. In doubt, the answer is yes. */
  static boolean isPossible(List<StackFrame> frames) {
    // The JDK calls back from forEach and the like, and a method may call itself.
    return frames.stream().anyMatch(frame -> LoopCall.isTheJdks(frame) || isInCycle(frame))
        || frames.stream()
                .map(frame -> frame.getClassName() + frame.getMethodName())
                .distinct()
                .count()
            < frames.size();
  }

  private static boolean isInCycle(StackFrame frame) {
    Repetition method = new Repetition(frame.getLineNumber());
    ClassVisitor finder =
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            return name.equals(frame.getMethodName()) && descriptor.equals(frame.getDescriptor())
                ? method
                : null;
          }
        };
    return !ClassFiles.visit(frame.getDeclaringClass(), finder) || method.inCycle;
  }

  @Override
  public void visitLabel(Label label) {
    labels.put(label, Math.max(0, lines.size() - 1));
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    labels.put(start, lines.size());
    lines.add(number);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    Integer first = labels.get(target);
    inCycle |= first != null && (line < 0 || lines.subList(first, lines.size()).contains(line));
  }
}
