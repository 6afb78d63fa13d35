package io.muster.mpi.core;

import io.muster.mpi.core.TypeMap.Run;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * MAXLOC and MINLOC, on pairs of a value and an index. A tie keeps the lower index. As in Muster's
 * own {@code MAX} and {@code MIN}, a NaN wins.
 */
record Extremes(boolean greatest) implements Combiner {
  @Override
  public void combine(Data in, Data inOut) {
    TypeMap type = in.type();
    List<Run> runs = type.runs();
    if (type.wire() == Basic.OBJECT || type.elementsIn(type.size()) != 2) {
      throw ErrorClass.OP.error(
          "%s applies to pairs, such as INT2, and not to %s", greatest ? "MAXLOC" : "MINLOC", type);
    }
    Basic value = runs.get(0).basic();
    Basic index = runs.get(runs.size() - 1).basic();
    int size = (int) type.size();
    ByteBuffer left = packed(in);
    ByteBuffer right = packed(inOut);
    for (int at = 0; at < left.capacity(); at += size) {
      int order = compare(value, left, right, at, greatest);
      if (order > 0 || (order == 0 && compare(index, left, right, at + value.bytes(), false) > 0)) {
        right.put(at, left, at, size);
      }
    }
    inOut.unpack(right, 0);
  }

  private static ByteBuffer packed(Data data) {
    ByteBuffer bytes = ByteBuffer.allocate(Data.toLength(data.bytes()));
    data.pack(bytes, 0);
    return bytes.order(ByteOrder.nativeOrder());
  }

  /** Returns a positive number if the left element wins, and 0 for a tie. */
  private static int compare(Basic basic, ByteBuffer left, ByteBuffer right, int at, boolean high) {
    int sign = high ? 1 : -1;
    return switch (basic) {
      case FLOAT -> compare(left.getFloat(at), right.getFloat(at), sign);
      case DOUBLE -> compare(left.getDouble(at), right.getDouble(at), sign);
      case LONG -> sign * Long.compare(left.getLong(at), right.getLong(at));
      case INT -> sign * Integer.compare(left.getInt(at), right.getInt(at));
      case SHORT -> sign * Short.compare(left.getShort(at), right.getShort(at));
      case CHAR -> sign * Character.compare(left.getChar(at), right.getChar(at));
      case BYTE, BOOLEAN, OBJECT -> sign * Byte.compare(left.get(at), right.get(at));
    };
  }

  private static int compare(double left, double right, int sign) {
    return left == right ? 0 : Double.compare(sign * left, sign * right);
  }
}
