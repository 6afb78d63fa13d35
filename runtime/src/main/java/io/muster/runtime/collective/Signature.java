package io.muster.runtime.collective;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that members must agree on in one collective call, packed into the {@code long} that each of
 * its messages carries: 6 bits of call, 7 of op and type, 20 of root and 31 of length.
 */
public final class Signature {
  public static final int NO_ROOT = -1;

  /** One code for each element type, and one for a call that has no type. */
  private static final int TYPE_CODES = 10;

  private Signature() {}

  public static long of(CollectiveKind kind) {
    return of(kind, NO_ROOT, null, null, 0);
  }

  /**
   * Packs a signature. For a call with counts, {@code length} is a hash of the counts, or 0 if not
   * all members know them.
   */
  public static long of(
      CollectiveKind kind,
      int root,
      @Nullable Operator op,
      @Nullable ElementType type,
      int length) {
    long opCode = op == null ? 0L : op.ordinal() + 1L;
    long typeCode = type == null ? 0L : type.ordinal() + 1L;
    return (long) kind.ordinal() << 58
        | (opCode * TYPE_CODES + typeCode) << 51
        | ((root + 1L) & 0xfffff) << 31
        | (length & Integer.MAX_VALUE);
  }

  /** Returns a signature with the same arguments and another call. */
  static long renamed(long signature, CollectiveKind kind) {
    return of(kind) | signature << 6 >>> 6;
  }

  static String describe(long signature) {
    CollectiveKind kind = CollectiveKind.values()[(int) (signature >>> 58)];
    int op = (int) (signature >>> 51 & 0x7f) / TYPE_CODES;
    int type = (int) (signature >>> 51 & 0x7f) % TYPE_CODES;
    int root = (int) (signature >>> 31 & 0xfffff) - 1;
    int length = (int) signature & Integer.MAX_VALUE;
    List<String> arguments = new ArrayList<>();
    if (kind.hidesArguments()) {
      return kind.toString();
    } else if (kind == CollectiveKind.NEW_BARRIER) {
      arguments.add(length + " arrivals");
    } else if (kind == CollectiveKind.HALO) {
      arguments.add("exchange " + length + " of its grid");
    } else if (kind == CollectiveKind.GRID || kind == CollectiveKind.SUB_GRID) {
      arguments.add("shape #" + Integer.toHexString(length));
    } else if (type != 0) {
      String size =
          switch (kind) {
            case ALL_GATHER_COUNTED, REDUCE_SCATTER_COUNTED ->
                ", counts #" + Integer.toHexString(length);
            case GATHER_COUNTED, SCATTER_COUNTED, ALL_TO_ALL_COUNTED, SPARSE_ALL_TO_ALL -> "";
            default -> "[" + length + "]";
          };
      arguments.add(ElementType.ofCode(type - 1) + size);
    }
    if (op != 0) {
      arguments.add(Operator.ofCode(op - 1).toString());
    }
    if (root != NO_ROOT) {
      arguments.add("root " + root);
    }
    return kind + "(" + String.join(", ", arguments) + ")";
  }
}
