package io.muster.runtime.codec;

import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads a record's constructor to spare most records a {@link RecordTrial}. A constructor is
 * <i>harmless</i> if it gives each field its own parameter or a plain copy of it, and otherwise
 * only reads, computes and throws. Any instruction or call that is not known here counts against
 * it.
 */
final class RecordConstructors {
  /** Calls whose result stands for their argument. */
  private static final Pattern COPIES =
      Pattern.compile(
          "\\[.*\\.clone\\(.*|java/util/(Objects\\.requireNonNull\\(|(List|Set|Map)\\.copyOf\\("
              + "|Collections\\.unmodifiable|(ArrayList|(Linked)?Hash(Set|Map))\\.<init>\\(Ljava).*");

  /** Calls that change nothing. */
  private static final Pattern READS =
      Pattern.compile(
          "java/(lang/(Record|Math|Integer|Long|Float|Double|String(?!\\.get))\\.|math/|time/"
              + "|util/(Objects\\.check|\\w+\\.(size|isEmpty|iterator|hasNext|next)\\(\\))).*");

  // The opcodes of the Java Virtual Machine Specification, chapter 6.
  private static final int LDC = 18;
  private static final int LDC_W = 19;
  private static final int ILOAD = 21;
  private static final int ILOAD_0 = 26;
  private static final int IALOAD = 46;
  private static final int ISTORE = 54;
  private static final int ISTORE_0 = 59;
  private static final int IASTORE = 79;
  private static final int POP = 87;
  private static final int IINC = 132;
  private static final int IFEQ = 153;
  private static final int GOTO = 167;
  private static final int RETURN = 177;
  private static final int PUTSTATIC = 179;
  private static final int PUTFIELD = 181;
  private static final int INVOKEVIRTUAL = 182;
  private static final int INVOKEINTERFACE = 185;
  private static final int INVOKEDYNAMIC = 186;
  private static final int ATHROW = 191;
  private static final int CHECKCAST = 192;
  private static final int IFNULL = 198;

  /** The length of the instruction with each opcode, or 0 for a switch or another rare one. */
  private static final String LENGTHS =
      "1".repeat(16)
          + "23233"
          + "2".repeat(5)
          + "1".repeat(28)
          + "2".repeat(5)
          + "1".repeat(73)
          + "3"
          + "1".repeat(20)
          + "3".repeat(15)
          + "0000"
          + "1".repeat(6)
          + "3".repeat(7)
          + "55323113311043300"
          + "0".repeat(54);

  private static final ClassValue<Boolean> HARMLESS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return inspect(type);
        }
      };

  private RecordConstructors() {}

  static boolean isHarmless(Class<?> record) {
    return HARMLESS.get(record);
  }

  private static boolean inspect(Class<?> record) {
    Map<String, Integer> slots = new HashMap<>();
    int firstLocal = 1;
    for (RecordComponent component : record.getRecordComponents()) {
      slots.put(component.getName(), firstLocal);
      firstLocal +=
          component.getType() == long.class || component.getType() == double.class ? 2 : 1;
    }
    Class<?>[] types =
        Stream.of(record.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    String descriptor = MethodType.methodType(void.class, types).toMethodDescriptorString();
    RawClassFile file = RawClassFile.of(record);
    ByteBuffer code = file == null ? null : file.codeWithoutHandlers("<init>", descriptor);
    return file != null
        && code != null
        && follow(file, code, slots, firstLocal, record.getName().replace('.', '/'));
  }

  private static boolean follow(
      RawClassFile file,
      ByteBuffer code,
      Map<String, Integer> slots,
      int firstLocal,
      String owner) {
    BitSet targets = new BitSet();
    // The variable whose value, or a copy of it, is on top of the stack.
    int source = -1;
    // The same for the value below a constant, such as the message of requireNonNull.
    int belowConstant = -1;
    // Whether an instruction may have changed a component. That is harmless if a throw follows with
    // no jump in between.
    boolean suspect = false;
    for (int at = 0, length; at < code.limit(); at += length) {
      int op = code.get(at) & 0xff;
      length = LENGTHS.charAt(op) - '0';
      boolean jump = (op >= IFEQ && op <= GOTO) || op >= IFNULL;
      if (length == 0 || (suspect && (jump || op == RETURN || targets.get(at)))) {
        return false;
      }
      int top = targets.get(at) ? -1 : source;
      int below = targets.get(at) ? -1 : belowConstant;
      source = -1;
      belowConstant = op == LDC || op == LDC_W ? top : -1;
      if (jump) {
        targets.set(at + code.getShort(at + 1));
      } else if (op >= ILOAD && op < IALOAD) {
        source = op < ILOAD_0 ? code.get(at + 1) & 0xff : (op - ILOAD_0) % 4;
      } else if (op >= ISTORE && op < IASTORE) {
        int slot = op < ISTORE_0 ? code.get(at + 1) & 0xff : (op - ISTORE_0) % 4;
        suspect |= slot < firstLocal && slot != top;
      } else if (op == PUTFIELD) {
        RawClassFile.Ref field = file.ref(code.getChar(at + 1));
        suspect |= !field.owner().equals(owner) || slots.getOrDefault(field.name(), 0) != top;
      } else if (op >= INVOKEVIRTUAL && op <= INVOKEINTERFACE) {
        RawClassFile.Ref method = file.ref(code.getChar(at + 1));
        String call = method.owner() + "." + method.name() + method.descriptor();
        if (COPIES.matcher(call).matches()) {
          source = call.contains(";L") ? below : top;
        } else {
          suspect |= !READS.matcher(call).matches();
        }
      } else if (op == CHECKCAST) {
        source = top;
      } else if (op == ATHROW) {
        suspect = false;
      } else {
        suspect |=
            (op >= IASTORE && op < POP)
                || (op == IINC && (code.get(at + 1) & 0xff) < firstLocal)
                || op == PUTSTATIC
                || op == INVOKEDYNAMIC;
      }
    }
    return true;
  }
}
