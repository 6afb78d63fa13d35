package io.muster.runtime.data;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Moves single elements that lie a stride apart, between arrays and buffers. A bulk move's checks
 * cost as much as several elements, and the face of a block across its last dimension is all single
 * ones.
 */
final class StridedMove {
  private StridedMove() {}

  static boolean handles(ElementType type) {
    return type.bytes(1) >= Integer.BYTES;
  }

  static void move(
      ElementType type,
      Object from,
      int i,
      int fromStride,
      Object to,
      int j,
      int toStride,
      int count) {
    switch (type) {
      case DOUBLE -> doubles(from, i, fromStride, to, j, toStride, count);
      case FLOAT -> floats(from, i, fromStride, to, j, toStride, count);
      case LONG -> longs(from, i, fromStride, to, j, toStride, count);
      default -> ints(from, i, fromStride, to, j, toStride, count);
    }
  }

  private static void doubles(
      Object from, int i, int fromStride, Object to, int j, int toStride, int count) {
    if (from instanceof double[] source && to instanceof double[] target) {
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source[i + n * fromStride];
      }
    } else if (from instanceof double[] source) {
      DoubleBuffer target = (DoubleBuffer) to;
      for (int n = 0; n < count; n++) {
        target.put(j + n * toStride, source[i + n * fromStride]);
      }
    } else if (to instanceof double[] target) {
      DoubleBuffer source = (DoubleBuffer) from;
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source.get(i + n * fromStride);
      }
    } else {
      for (int n = 0; n < count; n++) {
        ((DoubleBuffer) to).put(j + n * toStride, ((DoubleBuffer) from).get(i + n * fromStride));
      }
    }
  }

  private static void floats(
      Object from, int i, int fromStride, Object to, int j, int toStride, int count) {
    if (from instanceof float[] source && to instanceof float[] target) {
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source[i + n * fromStride];
      }
    } else if (from instanceof float[] source) {
      FloatBuffer target = (FloatBuffer) to;
      for (int n = 0; n < count; n++) {
        target.put(j + n * toStride, source[i + n * fromStride]);
      }
    } else if (to instanceof float[] target) {
      FloatBuffer source = (FloatBuffer) from;
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source.get(i + n * fromStride);
      }
    } else {
      for (int n = 0; n < count; n++) {
        ((FloatBuffer) to).put(j + n * toStride, ((FloatBuffer) from).get(i + n * fromStride));
      }
    }
  }

  private static void longs(
      Object from, int i, int fromStride, Object to, int j, int toStride, int count) {
    if (from instanceof long[] source && to instanceof long[] target) {
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source[i + n * fromStride];
      }
    } else if (from instanceof long[] source) {
      LongBuffer target = (LongBuffer) to;
      for (int n = 0; n < count; n++) {
        target.put(j + n * toStride, source[i + n * fromStride]);
      }
    } else if (to instanceof long[] target) {
      LongBuffer source = (LongBuffer) from;
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source.get(i + n * fromStride);
      }
    } else {
      for (int n = 0; n < count; n++) {
        ((LongBuffer) to).put(j + n * toStride, ((LongBuffer) from).get(i + n * fromStride));
      }
    }
  }

  private static void ints(
      Object from, int i, int fromStride, Object to, int j, int toStride, int count) {
    if (from instanceof int[] source && to instanceof int[] target) {
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source[i + n * fromStride];
      }
    } else if (from instanceof int[] source) {
      IntBuffer target = (IntBuffer) to;
      for (int n = 0; n < count; n++) {
        target.put(j + n * toStride, source[i + n * fromStride]);
      }
    } else if (to instanceof int[] target) {
      IntBuffer source = (IntBuffer) from;
      for (int n = 0; n < count; n++) {
        target[j + n * toStride] = source.get(i + n * fromStride);
      }
    } else {
      for (int n = 0; n < count; n++) {
        ((IntBuffer) to).put(j + n * toStride, ((IntBuffer) from).get(i + n * fromStride));
      }
    }
  }
}
