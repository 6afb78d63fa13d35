package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Any array. Primitives are copied in bulk, and a length is checked against the bytes that are left
 * before the array is made.
 */
final class ArraySerializer extends Serializer<Object> {
  @Override
  public void write(Kryo kryo, Output out, Object array) {
    int length = Array.getLength(array);
    out.writeVarInt(length, true);
    if (array instanceof Object[] elements) {
      for (Object element : elements) {
        kryo.writeClassAndObject(out, element);
      }
      return;
    }
    long bytes = (long) length * widthOf(array.getClass());
    if (!(out instanceof ValueOutput whole && whole.defer(array, bytes))) {
      writeContents(out, array);
    }
  }

  static void writeContents(Output out, Object array) {
    int length = Array.getLength(array);
    int width = widthOf(array.getClass());
    byte[] chunk = newChunk(length, width);
    for (int done = 0, count; done < length; done += count) {
      count = Math.min(length - done, chunk.length / width);
      put(array, done, count, ByteBuffer.wrap(chunk));
      out.writeBytes(chunk, 0, count * width);
    }
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    int width = widthOf(type);
    int length = ValueInput.readLength(in, width);
    if (type.getComponentType().isPrimitive()) {
      return readContents(in, type, length, width);
    }
    if (in instanceof ValueInput whole) {
      whole.claim(length);
    }
    Object[] elements = (Object[]) Array.newInstance(type.getComponentType(), length);
    kryo.reference(elements);
    for (int i = 0; i < length; i++) {
      elements[i] = kryo.readClassAndObject(in);
    }
    return elements;
  }

  private static Object readContents(Input in, Class<?> type, int length, int width) {
    long bytes = (long) length * width;
    boolean buffered = bytes <= in.limit() - in.position();
    Object array =
        !buffered && in instanceof ValueInput own ? own.readWhole(type, length, bytes) : null;
    if (array != null) {
      return array;
    }
    array = Array.newInstance(type.getComponentType(), length);
    if (buffered && in instanceof ValueInput) {
      get(array, 0, length, ByteBuffer.wrap(in.getBuffer(), in.position(), length * width));
      in.setPosition(in.position() + length * width);
      return array;
    }
    byte[] chunk = newChunk(length, width);
    for (int done = 0, count; done < length; done += count) {
      count = Math.min(length - done, chunk.length / width);
      in.readBytes(chunk, 0, count * width);
      get(array, done, count, ByteBuffer.wrap(chunk));
    }
    return array;
  }

  private static byte[] newChunk(int length, int width) {
    return new byte[(int) Math.min((long) length * width, ValueOutput.CHUNK_BYTES)];
  }

  /** Returns the fewest bytes that an element takes. */
  private static int widthOf(Class<?> arrayType) {
    return switch (arrayType.getName().charAt(1)) {
      case 'D', 'J' -> 8;
      case 'F', 'I' -> 4;
      case 'C', 'S' -> 2;
      default -> 1;
    };
  }

  static void put(Object array, int offset, int count, ByteBuffer to) {
    to.order(ByteOrder.LITTLE_ENDIAN);
    switch (array.getClass().getName().charAt(1)) {
      case 'D' -> to.asDoubleBuffer().put((double[]) array, offset, count);
      case 'J' -> to.asLongBuffer().put((long[]) array, offset, count);
      case 'F' -> to.asFloatBuffer().put((float[]) array, offset, count);
      case 'I' -> to.asIntBuffer().put((int[]) array, offset, count);
      case 'C' -> to.asCharBuffer().put((char[]) array, offset, count);
      case 'S' -> to.asShortBuffer().put((short[]) array, offset, count);
      case 'B' -> to.put((byte[]) array, offset, count);
      default -> {
        for (int i = 0; i < count; i++) {
          to.put((byte) (((boolean[]) array)[offset + i] ? 1 : 0));
        }
      }
    }
  }

  private static void get(Object array, int offset, int count, ByteBuffer from) {
    from.order(ByteOrder.LITTLE_ENDIAN);
    switch (array.getClass().getName().charAt(1)) {
      case 'D' -> from.asDoubleBuffer().get((double[]) array, offset, count);
      case 'J' -> from.asLongBuffer().get((long[]) array, offset, count);
      case 'F' -> from.asFloatBuffer().get((float[]) array, offset, count);
      case 'I' -> from.asIntBuffer().get((int[]) array, offset, count);
      case 'C' -> from.asCharBuffer().get((char[]) array, offset, count);
      case 'S' -> from.asShortBuffer().get((short[]) array, offset, count);
      case 'B' -> from.get((byte[]) array, offset, count);
      default -> {
        for (int i = 0; i < count; i++) {
          ((boolean[]) array)[offset + i] = from.get() != 0;
        }
      }
    }
  }
}
