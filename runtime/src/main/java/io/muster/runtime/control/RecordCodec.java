package io.muster.runtime.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Encodes Muster's own records. A record is written as its components in order. Where a sealed
 * interface leaves a choice, the record's simple name comes first. Components are ints, longs,
 * booleans, strings, arrays of bytes or longs, enums, and lists, records and sealed interfaces of
 * those.
 *
 * <p>The reader names the type that it expects, and all other types follow from that one, so the
 * bytes can never choose an arbitrary class. Kryo is not used, because starting it would add a
 * tenth to the start of a JVM. Thread-safe.
 */
public final class RecordCodec {
  private static final int NULL = -1;

  private final boolean recordsMayBeNull;

  /** One entry for each type that the protocols declare. */
  private final Map<Type, Format> formats = new ConcurrentHashMap<>();

  /** Makes room for the values that follow a record. */
  interface ValuesApart {
    Result reserve(int length, byte[] arrayTable);
  }

  public RecordCodec(boolean recordsMayBeNull) {
    this.recordsMayBeNull = recordsMayBeNull;
  }

  /** Returns the bytes of the int {@code lead}, followed by the encoded value. */
  public byte[] encode(int lead, Class<?> type, Object value) {
    return encode(lead, type, value, null);
  }

  /** The large values of {@link Result}s are not copied, but added to {@code apart} in order. */
  byte[] encode(int lead, Class<?> type, Object value, @Nullable List<Pieces> apart) {
    Output out = new Output(apart);
    out.room(Integer.BYTES).putInt(lead);
    try {
      formatOf(type).write(out, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return Arrays.copyOf(out.bytes.array(), out.bytes.position());
  }

  /**
   * Decodes a value. Throws {@link IllegalArgumentException} unless the remaining bytes are exactly
   * one value of that type.
   */
  public <T> T decode(ByteBuffer in, Class<T> type) {
    return decode(in, type, RecordCodec::noneApart);
  }

  private static Result noneApart(int length, byte[] arrayTable) {
    throw new BufferUnderflowException();
  }

  /** {@code apart} is asked for each value that was left out, in order. */
  <T> T decode(ByteBuffer in, Class<T> type, ValuesApart apart) {
    try {
      T value = type.cast(formatOf(type).read(in, apart));
      if (value != null && !in.hasRemaining()) {
        return value;
      }
    } catch (BufferUnderflowException | ReflectiveOperationException e) {
      throw new IllegalArgumentException("a malformed " + type.getSimpleName(), e);
    }
    throw new IllegalArgumentException("a malformed " + type.getSimpleName());
  }

  private Format formatOf(Type type) {
    Format format = formats.get(type);
    if (format == null) {
      if (type instanceof ParameterizedType list) {
        format = new ListFormat(formatOf(list.getActualTypeArguments()[0]));
      } else if (type == Result.class) {
        format = new ResultFormat(formatOf(Failure.class));
      } else {
        Class<?> plain = (Class<?>) type;
        format =
            plain.isInterface()
                ? new SealedFormat(plain)
                : plain.isRecord() ? new RecordFormat(plain) : new ValueFormat(plain);
      }
      formats.put(type, format);
    }
    return format;
  }

  private static final class Output {
    final @Nullable List<Pieces> apart;
    ByteBuffer bytes = ByteBuffer.allocate(128);

    Output(@Nullable List<Pieces> apart) {
      this.apart = apart;
    }

    ByteBuffer room(int more) {
      if (more > bytes.remaining()) {
        int grown =
            Math.addExact(
                Math.addExact(bytes.position(), more), Math.min(bytes.position(), 1 << 24) + 128);
        bytes = ByteBuffer.allocate(grown).put(bytes.flip());
      }
      return bytes;
    }

    void putBytes(byte @Nullable [] array) {
      room(Integer.BYTES).putInt(array == null ? NULL : array.length);
      if (array != null) {
        room(array.length).put(array);
      }
    }
  }

  /**
   * Reads a length, and refuses one that exceeds the remaining bytes, so that bad input cannot
   * cause a huge allocation.
   */
  private static int readLength(ByteBuffer in) {
    int length = in.getInt();
    if (length < NULL || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    return length;
  }

  private static byte @Nullable [] readBytes(ByteBuffer in) {
    int length = readLength(in);
    byte[] bytes = length == NULL ? null : new byte[length];
    if (bytes != null) {
      in.get(bytes);
    }
    return bytes;
  }

  private interface Format {
    void write(Output out, @Nullable Object value) throws IllegalAccessException;

    @Nullable Object read(ByteBuffer in, ValuesApart apart) throws ReflectiveOperationException;
  }

  private record ValueFormat(Class<?> type) implements Format {
    @Override
    public void write(Output out, @Nullable Object value) {
      if (value instanceof Integer number) {
        out.room(Integer.BYTES).putInt(number);
      } else if (value instanceof Long number) {
        out.room(Long.BYTES).putLong(number);
      } else if (value instanceof Boolean flag) {
        out.room(1).put((byte) (flag ? 1 : 0));
      } else if (value instanceof Enum<?> constant) {
        out.room(Integer.BYTES).putInt(constant.ordinal());
      } else if (value instanceof long[] numbers) {
        ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Long.BYTES);
        bytes.asLongBuffer().put(numbers);
        out.putBytes(bytes.array());
      } else {
        out.putBytes(value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value);
      }
    }

    @Override
    public @Nullable Object read(ByteBuffer in, ValuesApart apart)
        throws ReflectiveOperationException {
      if (type == int.class || type == Integer.class) {
        return in.getInt();
      } else if (type == long.class) {
        return in.getLong();
      } else if (type == boolean.class) {
        return in.get() != 0;
      } else if (type.isEnum()) {
        Object[] constants = type.getEnumConstants();
        int ordinal = in.getInt();
        if (ordinal < 0 || ordinal >= constants.length) {
          throw new NoSuchFieldException(type + " has no constant " + ordinal);
        }
        return constants[ordinal];
      }
      byte[] bytes = readBytes(in);
      if (bytes == null || type == byte[].class) {
        return bytes;
      } else if (type == String.class) {
        return new String(bytes, UTF_8);
      }
      long[] numbers = new long[bytes.length / Long.BYTES];
      ByteBuffer.wrap(bytes).asLongBuffer().get(numbers);
      return numbers;
    }
  }

  /**
   * A large value is written as its length and its array table, and its bytes travel after the
   * record. Any other result is written as a 0 and then its two components.
   */
  private record ResultFormat(Format failures) implements Format {
    @Override
    public void write(Output out, @Nullable Object value) throws IllegalAccessException {
      Result result = (Result) Objects.requireNonNull(value);
      Pieces bytes = result.value();
      if (bytes != null && bytes.length() > Pieces.SMALL_BYTES && out.apart != null) {
        out.room(Integer.BYTES).putInt(bytes.length());
        out.putBytes(bytes.arrayTable());
        out.apart.add(bytes);
      } else {
        out.room(Integer.BYTES).putInt(0);
        out.putBytes(bytes == null ? null : bytes.toArray());
        failures.write(out, result.failure());
      }
    }

    @Override
    public Object read(ByteBuffer in, ValuesApart apart) throws ReflectiveOperationException {
      int length = in.getInt();
      if (length > 0) {
        return apart.reserve(length, Objects.requireNonNull(readBytes(in)));
      }
      byte[] bytes = readBytes(in);
      return new Result(
          bytes == null ? null : Pieces.of(bytes), (Failure) failures.read(in, apart));
    }
  }

  private record ListFormat(Format elements) implements Format {
    @Override
    public void write(Output out, @Nullable Object value) throws IllegalAccessException {
      List<?> list = (List<?>) Objects.requireNonNull(value);
      out.room(Integer.BYTES).putInt(list.size());
      for (Object element : list) {
        elements.write(out, element);
      }
    }

    @Override
    public Object read(ByteBuffer in, ValuesApart apart) throws ReflectiveOperationException {
      int length = readLength(in);
      if (length <= 0) {
        return List.of();
      }
      List<@Nullable Object> list = new ArrayList<>();
      while (list.size() < length) {
        list.add(elements.read(in, apart));
      }
      return list;
    }
  }

  private final class SealedFormat implements Format {
    private final Map<String, Class<?>> records = new HashMap<>();

    SealedFormat(Class<?> family) {
      addRecordsOf(family);
    }

    private void addRecordsOf(Class<?> family) {
      for (Class<?> member : family.getPermittedSubclasses()) {
        if (member.isInterface()) {
          addRecordsOf(member);
        } else {
          records.put(member.getSimpleName(), member);
        }
      }
    }

    @Override
    public void write(Output out, @Nullable Object value) throws IllegalAccessException {
      Class<?> type = Objects.requireNonNull(value).getClass();
      out.putBytes(type.getSimpleName().getBytes(UTF_8));
      formatOf(type).write(out, value);
    }

    @Override
    public @Nullable Object read(ByteBuffer in, ValuesApart apart)
        throws ReflectiveOperationException {
      byte[] name = readBytes(in);
      Class<?> type = name == null ? null : records.get(new String(name, UTF_8));
      if (type == null) {
        throw new ClassNotFoundException("a record that this version does not know");
      }
      return formatOf(type).read(in, apart);
    }
  }

  private final class RecordFormat implements Format {
    private final Field[] fields;
    private final Constructor<?> constructor;

    /** Filled on first use, since a record may hold another of its own kind. */
    private final @Nullable Format[] components;

    RecordFormat(Class<?> type) {
      RecordComponent[] declared = type.getRecordComponents();
      fields = new Field[declared.length];
      components = new Format[declared.length];
      Class<?>[] types = new Class<?>[declared.length];
      try {
        for (int i = 0; i < declared.length; i++) {
          fields[i] = type.getDeclaredField(declared[i].getName());
          types[i] = declared[i].getType();
        }
        constructor = type.getDeclaredConstructor(types);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
      AccessibleObject.setAccessible(fields, true);
      constructor.setAccessible(true);
    }

    private Format component(int index) {
      Format format = components[index];
      if (format == null) {
        format = formatOf(fields[index].getGenericType());
        components[index] = format;
      }
      return format;
    }

    @Override
    public void write(Output out, @Nullable Object value) throws IllegalAccessException {
      if (recordsMayBeNull) {
        out.room(1).put((byte) (value == null ? 0 : 1));
        if (value == null) {
          return;
        }
      }
      for (int i = 0; i < fields.length; i++) {
        component(i).write(out, fields[i].get(value));
      }
    }

    @Override
    public @Nullable Object read(ByteBuffer in, ValuesApart apart)
        throws ReflectiveOperationException {
      if (recordsMayBeNull && in.get() == 0) {
        return null;
      }
      @Nullable Object[] values = new Object[fields.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = component(i).read(in, apart);
      }
      return constructor.newInstance(values);
    }
  }
}
