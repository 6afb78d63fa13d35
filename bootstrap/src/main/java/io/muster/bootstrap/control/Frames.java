package io.muster.bootstrap.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Control messages as bytes: a length, the record's simple name, then its components in order.
 * Components are ints, longs, booleans, strings, byte arrays, enums, and lists, records and sealed
 * interfaces of those. The reader names the sealed interface it expects, and every type follows
 * from that, so the bytes never choose a class or a depth.
 */
final class Frames {
  static final int MAX_BYTES = 16 << 20;

  /** One entry for each record that the protocols declare. */
  private static final Map<Class<?>, Shape> SHAPES = new ConcurrentHashMap<>();

  private record Shape(RecordComponent[] components, Constructor<?> constructor) {}

  private Frames() {}

  static byte[] encode(Record message) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(0);
    try {
      write(out, message.getClass().getSimpleName());
      write(out, message);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(message.getClass() + " is not a public record", e);
    }
    byte[] frame = bytes.toByteArray();
    ByteBuffer.wrap(frame).putInt(checkLength(frame.length - Integer.BYTES, MAX_BYTES));
    return frame;
  }

  static <T> T decode(InputStream in, Class<T> family) throws IOException {
    int length = checkLength(readFully(in, Integer.BYTES).getInt(), MAX_BYTES);
    ByteBuffer frame = readFully(in, length);
    try {

      T message = family.cast(read(frame, family));
      checkLength(frame.remaining(), 0);
      return message;
    } catch (BufferUnderflowException | ReflectiveOperationException e) {
      throw (IOException) new ProtocolException("a malformed control message").initCause(e);
    }
  }

  private static void write(DataOutputStream out, Object value)
      throws IOException, ReflectiveOperationException {
    if (value instanceof Integer number) {
      out.writeInt(number);
    } else if (value instanceof Long number) {
      out.writeLong(number);
    } else if (value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else if (value instanceof String text) {
      write(out, text.getBytes(UTF_8));
    } else if (value instanceof byte[] bytes) {
      out.writeInt(bytes.length);
      out.write(bytes);
    } else if (value instanceof Enum<?> constant) {
      out.writeInt(constant.ordinal());
    } else if (value instanceof List<?> list) {
      out.writeInt(list.size());
      for (Object element : list) {
        write(out, element);
      }
    } else {
      for (RecordComponent component : shape(value.getClass()).components()) {
        Object part = component.getAccessor().invoke(value);
        if (component.getType().isSealed()) {
          write(out, part.getClass().getSimpleName());
        }
        write(out, part);
      }
    }
  }

  private static Object read(ByteBuffer in, Type type)
      throws IOException, ReflectiveOperationException {
    if (type == int.class || type == Integer.class) {
      return in.getInt();
    } else if (type == long.class) {
      return in.getLong();
    } else if (type == boolean.class) {
      return in.get() != 0;
    } else if (type == String.class) {
      return new String((byte[]) read(in, byte[].class), UTF_8);
    } else if (type == byte[].class) {
      byte[] bytes = new byte[checkLength(in.getInt(), in.remaining())];
      in.get(bytes);
      return bytes;
    } else if (type instanceof ParameterizedType listType) {
      Type elementType = listType.getActualTypeArguments()[0];
      List<Object> list = new ArrayList<>();
      for (int left = checkLength(in.getInt(), in.remaining()); left > 0; left--) {
        list.add(read(in, elementType));
      }
      return list;
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isInterface()) {
      Object name = read(in, String.class);
      for (Class<?> member : plain.getPermittedSubclasses()) {
        if (member.getSimpleName().equals(name)) {
          return read(in, member);
        }
      }
      throw new ProtocolException("a control message that this version does not know");
    } else if (plain.isEnum()) {
      Object[] constants = plain.getEnumConstants();
      return constants[checkLength(in.getInt(), constants.length - 1)];
    }
    Shape shape = shape(plain);
    Object[] values = new Object[shape.components().length];
    for (int i = 0; i < values.length; i++) {
      values[i] = read(in, shape.components()[i].getGenericType());
    }
    return shape.constructor().newInstance(values);
  }

  private static Shape shape(Class<?> record) throws NoSuchMethodException {
    Shape shape = SHAPES.get(record);
    if (shape == null) {
      RecordComponent[] components = record.getRecordComponents();
      Class<?>[] types = new Class<?>[components.length];
      for (int i = 0; i < types.length; i++) {
        types[i] = components[i].getType();
      }
      shape = new Shape(components, record.getConstructor(types));
      SHAPES.put(record, shape);
    }
    return shape;
  }

  private static ByteBuffer readFully(InputStream in, int length) throws IOException {
    // This allocates as bytes arrive, not as declared.
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException("the connection closed");
    }
    return ByteBuffer.wrap(bytes);
  }

  private static int checkLength(int length, int limit) throws ProtocolException {
    if (length < 0 || length > limit) {
      throw new ProtocolException("a length of " + length + " where at most " + limit + " fits");
    }
    return length;
  }
}
