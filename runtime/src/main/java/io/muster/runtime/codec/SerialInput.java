package io.muster.runtime.codec;

import com.esotericsoftware.kryo.io.Input;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.NotActiveException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.ObjectStreamClass;
import java.io.StreamCorruptedException;
import java.util.ArrayList;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stream that one {@code readObject} or {@code readExternal} is given: see {@link
 * SerialOutput}.
 */
final class SerialInput extends ObjectInputStream {
  private static final int UNREAD = -1;

  private final ValueKryo kryo;
  private final Input in;
  private final Object target;
  private final @Nullable SerialFields fields;
  private final int[] slots;
  boolean readFields;
  private final DataInputStream data = new DataInputStream(this);

  /** The next item's tag. That of a block counts down as the block is read. */
  private int next = UNREAD;

  SerialInput(
      ValueKryo kryo,
      Input in,
      Object target,
      @Nullable SerialFields fields,
      int[] slots,
      boolean filtered)
      throws IOException {
    this.kryo = kryo;
    this.in = in;
    this.target = target;
    this.fields = fields;
    this.slots = slots;
    // The JDK's collections ask the stream's filter before they allocate.
    setObjectInputFilter(
        array -> {
          if (filtered) {
            SerialFilter.check(kryo, array.serialClass(), array.arrayLength());
          }
          // nCopies asks but allocates nothing, and a hash table has empty buckets.
          if (in instanceof ValueInput whole
              && !target.getClass().getName().endsWith("$CopiesList")) {
            whole.claim(array.arrayLength() / (array.serialClass() == Map.Entry[].class ? 4 : 1));
          }
          return ObjectInputFilter.Status.ALLOWED;
        });
  }

  /** Reads the next item's tag if it is this one, which spares a class without methods a stream. */
  static boolean takeTag(Input in, int tag) {
    boolean found = in.readByte() == tag;
    in.setPosition(in.position() - (found ? 0 : 1));
    return found;
  }

  /** Reads what the method left unread, since later objects may refer to it. */
  void skipToEnd() throws IOException {
    while (peek() != SerialOutput.END) {
      switch (next) {
        case SerialOutput.OBJECT -> readObjectOverride();
        case SerialOutput.FIELDS -> readValues();
        default -> read();
      }
    }
  }

  @Override
  protected Object readObjectOverride() throws IOException {
    if (peek() != SerialOutput.OBJECT) {
      throw SerialMethods.noObjectHere(available() == 0);
    }
    next = UNREAD;
    return kryo.readClassAndObject(in);
  }

  @Override
  public Object readUnshared() throws IOException {
    return readObjectOverride();
  }

  @Override
  public void defaultReadObject() throws IOException {
    fields().set(target, readValues());
  }

  @Override
  public GetField readFields() throws IOException {
    return new ReadValues(fields(), readValues());
  }

  @Override
  public void registerValidation(ObjectInputValidation validation, int priority) {
    kryo.validations.computeIfAbsent(priority, unused -> new ArrayList<>()).add(validation);
  }

  @Override
  public boolean readBoolean() throws IOException {
    return data.readBoolean();
  }

  @Override
  public byte readByte() throws IOException {
    return data.readByte();
  }

  @Override
  public char readChar() throws IOException {
    return data.readChar();
  }

  @Override
  public short readShort() throws IOException {
    return data.readShort();
  }

  @Override
  public int readInt() throws IOException {
    return data.readInt();
  }

  @Override
  public long readLong() throws IOException {
    return data.readLong();
  }

  @Override
  public float readFloat() throws IOException {
    return data.readFloat();
  }

  @Override
  public double readDouble() throws IOException {
    return data.readDouble();
  }

  @Override
  public int readUnsignedByte() throws IOException {
    return data.readUnsignedByte();
  }

  @Override
  public int readUnsignedShort() throws IOException {
    return data.readUnsignedShort();
  }

  @Override
  public String readUTF() throws IOException {
    return data.readUTF();
  }

  @Override
  public int read() {
    return take(1) == 0 ? -1 : in.readByteUnsigned();
  }

  @Override
  public int read(byte[] bytes, int offset, int length) {
    int done = 0;
    for (int count; (count = take(length - done)) > 0; done += count) {
      in.readBytes(bytes, offset + done, count);
    }
    return done == 0 && length > 0 ? -1 : done;
  }

  @Override
  public void readFully(byte[] bytes) throws IOException {
    data.readFully(bytes);
  }

  @Override
  public void readFully(byte[] bytes, int offset, int length) throws IOException {
    data.readFully(bytes, offset, length);
  }

  @Override
  public int skipBytes(int count) throws IOException {
    return data.skipBytes(count);
  }

  @Override
  public int available() {
    return in.validateArrayLength(Math.max(0, peek() - SerialOutput.FIELDS));
  }

  @Override
  @SuppressWarnings("deprecation") // DataInput has it.
  public String readLine() throws IOException {
    return data.readLine();
  }

  @Override
  public void close() {}

  private @Nullable Object[] readValues() throws IOException {
    readFields = true;
    if (slots.length == 0 && peek() != SerialOutput.FIELDS) {
      return fields().absentValues();
    } else if (peek() != SerialOutput.FIELDS) {
      throw new StreamCorruptedException(fields().owner.getName() + " did not write its fields");
    }
    next = UNREAD;
    return fields().read(kryo, in, target, slots);
  }

  private SerialFields fields() throws IOException {
    if (fields == null) {
      throw new NotActiveException("not in a call of readObject");
    }
    return fields;
  }

  /** Returns how many of the wanted bytes the present block has, and counts them as read. */
  private int take(int wanted) {
    int count = Math.min(wanted, available());
    if (count > 0) {
      next = next - count == SerialOutput.FIELDS ? UNREAD : next - count;
    }
    return count;
  }

  private int peek() {
    if (next == UNREAD) {
      next = Objects.checkIndex(in.readVarInt(true), Integer.MAX_VALUE);
    }
    return next;
  }

  private static final class ReadValues extends GetField {
    private final SerialFields fields;
    private final @Nullable Object[] values;

    ReadValues(SerialFields fields, @Nullable Object[] values) {
      this.fields = fields;
      this.values = values;
    }

    @Override
    public ObjectStreamClass getObjectStreamClass() {
      return ObjectStreamClass.lookup(fields.owner);
    }

    @Override
    public boolean defaulted(String name) {
      return SerialFields.ABSENT.equals(values[fields.indexOf(name)]);
    }

    @Override
    public boolean get(String name, boolean absent) {
      return (Boolean) Objects.requireNonNullElse(get(name, (Object) absent), false);
    }

    @Override
    public byte get(String name, byte absent) {
      return (Byte) Objects.requireNonNullElse(get(name, (Object) absent), (byte) 0);
    }

    @Override
    public char get(String name, char absent) {
      return (Character) Objects.requireNonNullElse(get(name, (Object) absent), (char) 0);
    }

    @Override
    public short get(String name, short absent) {
      return (Short) Objects.requireNonNullElse(get(name, (Object) absent), (short) 0);
    }

    @Override
    public int get(String name, int absent) {
      return (Integer) Objects.requireNonNullElse(get(name, (Object) absent), 0);
    }

    @Override
    public long get(String name, long absent) {
      return (Long) Objects.requireNonNullElse(get(name, (Object) absent), 0L);
    }

    @Override
    public float get(String name, float absent) {
      return (Float) Objects.requireNonNullElse(get(name, (Object) absent), 0f);
    }

    @Override
    public double get(String name, double absent) {
      return (Double) Objects.requireNonNullElse(get(name, (Object) absent), 0d);
    }

    @Override
    public @Nullable Object get(String name, @Nullable Object absent) {
      return defaulted(name) ? absent : values[fields.indexOf(name)];
    }
  }
}
