package io.muster.runtime.data;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Copies between spans of any layout over any memory, by the longest runs that both have. */
final class SpanCopy {
  /** Runs up to this long are quicker element by element. */
  private static final int SHORT_RUN = 3;

  private SpanCopy() {}

  static void copy(Span from, int fromIndex, Span to, int toIndex, int count) {
    for (int done = 0; done < count; ) {
      done += copySome(from, fromIndex + done, to, toIndex + done, count - done);
    }
  }

  /** Copies one run, or several that are alike, and returns how many elements that was. */
  private static int copySome(Span from, int fromIndex, Span to, int toIndex, int left) {
    int fromAt = from.position(fromIndex);
    int fromRun = from.run(fromIndex, left);
    if (from.memory instanceof Parts parts) {
      int part = parts.find(fromAt);
      int count = Math.min(fromRun, parts.start(part + 1) - fromAt);
      copy(parts.span(part), fromAt - parts.start(part), to, toIndex, count);
      return count;
    }
    int toAt = to.position(toIndex);
    int toRun = to.run(toIndex, left);
    if (to.memory instanceof Parts parts) {
      int part = parts.find(toAt);
      int count = Math.min(toRun, parts.start(part + 1) - toAt);
      copy(from, fromIndex, parts.span(part), toAt - parts.start(part), count);
      return count;
    }
    // The side with the longer run is read as runs of the other's length, back to back.
    int run = Math.min(fromRun, toRun);
    int times =
        Math.min(
            left / run,
            Math.min(
                fromRun > run ? fromRun / run : from.repeats(fromIndex),
                toRun > run ? toRun / run : to.repeats(toIndex)));
    int fromStride = fromRun > run ? run : from.stride();
    int toStride = toRun > run ? run : to.stride();
    ElementType type = from.type();
    if (run <= SHORT_RUN && StridedMove.handles(type)) {
      for (int n = 0; n < run; n++) {
        StridedMove.move(
            type, from.memory, fromAt + n, fromStride, to.memory, toAt + n, toStride, times);
      }
    } else {
      for (int n = 0; n < times; n++) {
        move(type, from.memory, fromAt + n * fromStride, to.memory, toAt + n * toStride, run);
      }
    }
    return times * run;
  }

  private static void move(
      ElementType type, Object from, int fromAt, Object to, int toAt, int count) {
    if (from instanceof Pieces source) {
      source.forEachRun(
          fromAt,
          count,
          (array, offset, run, done) -> move(type, array, offset, to, toAt + done, run));
    } else if (to instanceof Pieces target) {
      target.forEachRun(
          toAt,
          count,
          (array, offset, run, done) -> move(type, from, fromAt + done, array, offset, run));
    } else if (from instanceof Buffer source) {
      if (to instanceof Buffer target) {
        transfer(type, source, fromAt, target, toAt, count);
      } else {
        get(type, source, fromAt, to, toAt, count);
      }
    } else if (to instanceof Buffer target) {
      put(type, from, fromAt, target, toAt, count);
    } else {
      System.arraycopy(from, fromAt, to, toAt, count);
    }
  }

  private static void transfer(
      ElementType type, Buffer from, int fromAt, Buffer to, int toAt, int count) {
    switch (type) {
      case DOUBLE -> ((DoubleBuffer) to).put(toAt, (DoubleBuffer) from, fromAt, count);
      case FLOAT -> ((FloatBuffer) to).put(toAt, (FloatBuffer) from, fromAt, count);
      case LONG -> ((LongBuffer) to).put(toAt, (LongBuffer) from, fromAt, count);
      case INT -> ((IntBuffer) to).put(toAt, (IntBuffer) from, fromAt, count);
      case SHORT -> ((ShortBuffer) to).put(toAt, (ShortBuffer) from, fromAt, count);
      case CHAR -> ((CharBuffer) to).put(toAt, (CharBuffer) from, fromAt, count);
      case BOOLEAN, BYTE, OBJECT -> ((ByteBuffer) to).put(toAt, (ByteBuffer) from, fromAt, count);
    }
  }

  private static void get(
      ElementType type, Buffer from, int fromAt, Object to, int toAt, int count) {
    switch (type) {
      case DOUBLE -> ((DoubleBuffer) from).get(fromAt, (double[]) to, toAt, count);
      case FLOAT -> ((FloatBuffer) from).get(fromAt, (float[]) to, toAt, count);
      case LONG -> ((LongBuffer) from).get(fromAt, (long[]) to, toAt, count);
      case INT -> ((IntBuffer) from).get(fromAt, (int[]) to, toAt, count);
      case SHORT -> ((ShortBuffer) from).get(fromAt, (short[]) to, toAt, count);
      case CHAR -> ((CharBuffer) from).get(fromAt, (char[]) to, toAt, count);
      case BYTE, OBJECT -> ((ByteBuffer) from).get(fromAt, (byte[]) to, toAt, count);
      case BOOLEAN -> {
        for (int n = 0; n < count; n++) {
          ((boolean[]) to)[toAt + n] = ((ByteBuffer) from).get(fromAt + n) != 0;
        }
      }
    }
  }

  private static void put(
      ElementType type, Object from, int fromAt, Buffer to, int toAt, int count) {
    switch (type) {
      case DOUBLE -> ((DoubleBuffer) to).put(toAt, (double[]) from, fromAt, count);
      case FLOAT -> ((FloatBuffer) to).put(toAt, (float[]) from, fromAt, count);
      case LONG -> ((LongBuffer) to).put(toAt, (long[]) from, fromAt, count);
      case INT -> ((IntBuffer) to).put(toAt, (int[]) from, fromAt, count);
      case SHORT -> ((ShortBuffer) to).put(toAt, (short[]) from, fromAt, count);
      case CHAR -> ((CharBuffer) to).put(toAt, (char[]) from, fromAt, count);
      case BYTE, OBJECT -> ((ByteBuffer) to).put(toAt, (byte[]) from, fromAt, count);
      case BOOLEAN -> {
        for (int n = 0; n < count; n++) {
          ((ByteBuffer) to).put(toAt + n, (byte) (((boolean[]) from)[fromAt + n] ? 1 : 0));
        }
      }
    }
  }
}
