package io.muster.runtime.codec;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Arrays, handles and the JDK's value classes. A constant's position is its tag. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete", "UnnecessaryStringBuilder"}) // Users send these.
enum ValueShape implements Shape {
  HANDLE(Handle.class),
  STRING(String.class),
  INT(Integer.class),
  LONG(Long.class),
  DOUBLE(Double.class),
  BOOLEAN(Boolean.class),
  FLOAT(Float.class),
  SHORT(Short.class),
  BYTE(Byte.class),
  CHAR(Character.class),
  BYTES(byte[].class),
  INTS(int[].class),
  LONGS(long[].class),
  DOUBLES(double[].class),
  BOOLEANS(boolean[].class),
  FLOATS(float[].class),
  SHORTS(short[].class),
  CHARS(char[].class),
  OBJECTS(Object[].class),
  CLASS(Class.class),
  STRING_BUILDER(StringBuilder.class),
  STRING_BUFFER(StringBuffer.class),
  BIG_INTEGER(BigInteger.class),
  BIG_DECIMAL(BigDecimal.class),
  MATH_CONTEXT(MathContext.class),
  OPTIONAL(Optional.class),
  OPTIONAL_INT(OptionalInt.class),
  OPTIONAL_LONG(OptionalLong.class),
  OPTIONAL_DOUBLE(OptionalDouble.class),
  ID(UUID.class),
  BIT_SET(BitSet.class),
  IDENTIFIER(URI.class),
  FILE(File.class),
  PATH(Path.class),
  LOCALE(Locale.class),
  CURRENCY(Currency.class),
  CHARSET(Charset.class),
  PATTERN(Pattern.class),
  DATE(Date.class),
  INSTANT(Instant.class),
  DURATION(Duration.class),
  PERIOD(Period.class),
  LOCAL_DATE(LocalDate.class),
  LOCAL_TIME(LocalTime.class),
  LOCAL_DATE_TIME(LocalDateTime.class),
  OFFSET_TIME(OffsetTime.class),
  OFFSET_DATE_TIME(OffsetDateTime.class),
  ZONED_DATE_TIME(ZonedDateTime.class),
  ZONE(ZoneId.class),
  YEAR(Year.class),
  YEAR_MONTH(YearMonth.class),
  MONTH_DAY(MonthDay.class),
  ATOMIC_INT(AtomicInteger.class),
  ATOMIC_LONG(AtomicLong.class),
  ATOMIC_BOOLEAN(AtomicBoolean.class),
  ATOMIC_REFERENCE(AtomicReference.class),
  LONG_ADDER(LongAdder.class),
  DOUBLE_ADDER(DoubleAdder.class),
  MUTABLE_ENTRY(AbstractMap.SimpleEntry.class),
  ENTRY(Map.Entry.class),
  IGNORING_CASE(String.CASE_INSENSITIVE_ORDER.getClass()),
  REVERSE_ORDER(Collections.reverseOrder().getClass()),
  REVERSED(Collections.reverseOrder(String.CASE_INSENSITIVE_ORDER).getClass());

  private final Class<?> type;

  ValueShape(Class<?> type) {
    this.type = type;
  }

  /** Finds the shape of an array or of an instance of a JDK class. */
  static @Nullable ValueShape of(Object value) {
    for (ValueShape shape : values()) {
      // Reflection calls every array class abstract, so OBJECTS takes any array of references.
      if (shape.type == value.getClass()
          || (Modifier.isAbstract(shape.type.getModifiers()) && shape.type.isInstance(value))) {
        return shape;
      }
    }
    return null;
  }

  @Override
  public void write(Encoder to, Object value) throws ReflectiveOperationException {
    Output out = to.out;
    switch (this) {
      case HANDLE -> to.write(to.handles.export((Handle) value));
      case STRING -> out.writeString((String) value);
      case INT -> out.writeVarInt((Integer) value, false);
      case LONG -> out.writeVarLong((Long) value, false);
      case DOUBLE -> out.writeLong(Double.doubleToRawLongBits((Double) value));
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case FLOAT -> out.writeInt(Float.floatToRawIntBits((Float) value));
      case SHORT -> out.writeShort((Short) value);
      case BYTE -> out.writeByte((byte) value);
      case CHAR -> out.writeChar((Character) value);
      case BYTES -> to.writeBytes((byte[]) value);
      case INTS -> out.writeInts((int[]) value, 0, writeLength(out, value));
      case LONGS -> out.writeLongs((long[]) value, 0, writeLength(out, value));
      case DOUBLES -> out.writeDoubles((double[]) value, 0, writeLength(out, value));
      case BOOLEANS -> out.writeBooleans((boolean[]) value, 0, writeLength(out, value));
      case FLOATS -> out.writeFloats((float[]) value, 0, writeLength(out, value));
      case SHORTS -> out.writeShorts((short[]) value, 0, writeLength(out, value));
      case CHARS -> out.writeChars((char[]) value, 0, writeLength(out, value));
      case OBJECTS -> {
        to.writeClass(value.getClass().getComponentType());
        to.writeAll((Object[]) value);
      }
      default -> writeRare(to, value);
    }
  }

  @Override
  public Object read(Decoder from) throws ReflectiveOperationException {
    Input in = from.in;
    return switch (this) {
      case HANDLE -> from.resolve(from.read(Object.class));
      case STRING -> from.readString();
      case INT -> in.readVarInt(false);
      case LONG -> in.readVarLong(false);
      case DOUBLE -> Double.longBitsToDouble(in.readLong());
      case BOOLEAN -> in.readBoolean();
      case FLOAT -> Float.intBitsToFloat(in.readInt());
      case SHORT -> in.readShort();
      case BYTE -> in.readByte();
      case CHAR -> in.readChar();
      case BYTES -> from.readBytes();
      case INTS -> in.readInts(from.readLength(Integer.BYTES));
      case LONGS -> in.readLongs(from.readLength(Long.BYTES));
      case DOUBLES -> in.readDoubles(from.readLength(Double.BYTES));
      case BOOLEANS -> in.readBooleans(from.readLength(1));
      case FLOATS -> in.readFloats(from.readLength(Float.BYTES));
      case SHORTS -> in.readShorts(from.readLength(Short.BYTES));
      case CHARS -> in.readChars(from.readLength(Character.BYTES));
      case OBJECTS -> {
        Class<?> component = from.readClass();
        Object[] values = from.readAll();
        Object array = Array.newInstance(component, values.length);
        System.arraycopy(values, 0, array, 0, values.length);
        yield array;
      }
      default -> readRare(from);
    };
  }

  /** Apart from {@link #write}, so that the common cases stay small enough to inline. */
  private void writeRare(Encoder to, Object value) throws ReflectiveOperationException {
    Output out = to.out;
    switch (this) {
      case CLASS -> to.writeClass((Class<?>) value);
      case BIG_INTEGER -> to.writeBytes(((BigInteger) value).toByteArray());
      case BIG_DECIMAL -> {
        to.writeBytes(((BigDecimal) value).unscaledValue().toByteArray());
        out.writeInt(((BigDecimal) value).scale());
      }
      case OPTIONAL -> to.write(((Optional<?>) value).orElse(null));
      case OPTIONAL_INT -> to.write(((OptionalInt) value).stream().boxed().findAny().orElse(null));
      case OPTIONAL_LONG ->
          to.write(((OptionalLong) value).stream().boxed().findAny().orElse(null));
      case OPTIONAL_DOUBLE ->
          to.write(((OptionalDouble) value).stream().boxed().findAny().orElse(null));
      case ID -> {
        out.writeLong(((UUID) value).getMostSignificantBits());
        out.writeLong(((UUID) value).getLeastSignificantBits());
      }
      case BIT_SET -> to.writeBytes(((BitSet) value).toByteArray());
      case PATH -> {
        if (!((Path) value).getFileSystem().equals(Path.of("").getFileSystem())) {
          throw new IllegalArgumentException(
              "The path "
                  + value
                  + " cannot travel: it is not on the default file system. Send its URI.");
        }
        out.writeString(value.toString());
      }
      case LOCALE -> out.writeString(((Locale) value).toLanguageTag());
      case PATTERN -> {
        out.writeString(((Pattern) value).pattern());
        out.writeInt(((Pattern) value).flags());
      }
      case DATE -> out.writeLong(((Date) value).getTime());
      case INSTANT -> {
        Instant instant = (Instant) value;
        out.writeLong(instant.getEpochSecond());
        out.writeInt(instant.getNano());
      }
      case DURATION -> {
        out.writeLong(((Duration) value).toSeconds());
        out.writeInt(((Duration) value).toNanosPart());
      }
      case LOCAL_DATE -> out.writeVarLong(((LocalDate) value).toEpochDay(), false);
      case LOCAL_TIME -> out.writeLong(((LocalTime) value).toNanoOfDay());
      case YEAR -> out.writeInt(((Year) value).getValue());
      case YEAR_MONTH -> {
        out.writeInt(((YearMonth) value).getYear());
        out.writeInt(((YearMonth) value).getMonthValue());
      }
      case ATOMIC_INT, ATOMIC_LONG, LONG_ADDER -> out.writeLong(((Number) value).longValue());
      case DOUBLE_ADDER -> out.writeDouble(((DoubleAdder) value).sum());
      case ATOMIC_BOOLEAN -> out.writeBoolean(((AtomicBoolean) value).get());
      case ATOMIC_REFERENCE -> to.write(((AtomicReference<?>) value).get());
      case MUTABLE_ENTRY, ENTRY -> {
        to.write(((Map.Entry<?, ?>) value).getKey());
        to.write(((Map.Entry<?, ?>) value).getValue());
      }
      case IGNORING_CASE, REVERSE_ORDER -> {}
      case REVERSED -> to.write(((Comparator<?>) value).reversed());
      default -> out.writeString(value.toString());
    }
  }

  private Object readRare(Decoder from) throws ReflectiveOperationException {
    Input in = from.in;
    return switch (this) {
      case CLASS -> from.readClass();
      case BIG_INTEGER -> new BigInteger(from.readBytes());
      case BIG_DECIMAL -> new BigDecimal(new BigInteger(from.readBytes()), in.readInt());
      case OPTIONAL -> Optional.ofNullable(from.read());
      case OPTIONAL_INT ->
          from.read() instanceof Integer n ? OptionalInt.of(n) : OptionalInt.empty();
      case OPTIONAL_LONG ->
          from.read() instanceof Long n ? OptionalLong.of(n) : OptionalLong.empty();
      case OPTIONAL_DOUBLE ->
          from.read() instanceof Double n ? OptionalDouble.of(n) : OptionalDouble.empty();
      case ID -> new UUID(in.readLong(), in.readLong());
      case BIT_SET -> BitSet.valueOf(from.readBytes());
      case PATTERN -> Pattern.compile(from.readString(), in.readInt());
      case DATE -> new Date(in.readLong());
      case INSTANT -> Instant.ofEpochSecond(in.readLong(), in.readInt());
      case DURATION -> Duration.ofSeconds(in.readLong(), in.readInt());
      case LOCAL_DATE -> LocalDate.ofEpochDay(in.readVarLong(false));
      case LOCAL_TIME -> LocalTime.ofNanoOfDay(in.readLong());
      case YEAR -> Year.of(in.readInt());
      case YEAR_MONTH -> YearMonth.of(in.readInt(), in.readInt());
      case ATOMIC_INT -> new AtomicInteger((int) in.readLong());
      case ATOMIC_LONG -> new AtomicLong(in.readLong());
      case ATOMIC_BOOLEAN -> new AtomicBoolean(in.readBoolean());
      case ATOMIC_REFERENCE -> new AtomicReference<>(from.read());
      case LONG_ADDER -> {
        LongAdder adder = new LongAdder();
        adder.add(in.readLong());
        yield adder;
      }
      case DOUBLE_ADDER -> {
        DoubleAdder adder = new DoubleAdder();
        adder.add(in.readDouble());
        yield adder;
      }
      case MUTABLE_ENTRY -> new AbstractMap.SimpleEntry<>(from.read(), from.read());
      case ENTRY -> new AbstractMap.SimpleImmutableEntry<>(from.read(), from.read());
      case IGNORING_CASE -> String.CASE_INSENSITIVE_ORDER;
      case REVERSE_ORDER -> Collections.reverseOrder();
      case REVERSED -> Collections.reverseOrder((Comparator<?>) from.read(Comparator.class));
      default -> parse(from.readString());
    };
  }

  private Object parse(String text) {
    return switch (this) {
      case STRING_BUILDER -> new StringBuilder(text);
      case STRING_BUFFER -> new StringBuffer(text);
      case MATH_CONTEXT -> new MathContext(text);
      case IDENTIFIER -> URI.create(text);
      case FILE -> new File(text);
      case PATH -> Path.of(text);
      case LOCALE -> Locale.forLanguageTag(text);
      case CURRENCY -> Currency.getInstance(text);
      case CHARSET -> Charset.forName(text);
      case PERIOD -> Period.parse(text);
      case LOCAL_DATE_TIME -> LocalDateTime.parse(text);
      case OFFSET_TIME -> OffsetTime.parse(text);
      case OFFSET_DATE_TIME -> OffsetDateTime.parse(text);
      case ZONED_DATE_TIME -> ZonedDateTime.parse(text);
      case ZONE -> ZoneId.of(text);
      case MONTH_DAY -> MonthDay.parse(text);
      default -> throw new AssertionError(this + " does not travel as text");
    };
  }

  private static int writeLength(Output out, Object array) {
    int length = Array.getLength(array);
    out.writeVarInt(length, true);
    return length;
  }
}
