package io.muster.runtime.codec;

import com.esotericsoftware.kryo.io.Output;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.NotActiveException;
import java.io.NotSerializableException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The stream that one {@code writeObject} or {@code writeExternal} is given. It writes tagged
 * items: blocks of primitive data, objects, the class's fields, and an end.
 */
final class SerialOutput extends ObjectOutputStream {
  static final int END = 0;
  static final int OBJECT = 1;

  /** A higher tag begins a block of primitive data, and exceeds this one by the block's length. */
  static final int FIELDS = 2;

  private final ValueKryo kryo;
  private final Output out;
  private final Object target;
  private final @Nullable SerialFields fields;
  private final DataOutputStream data =
      new DataOutputStream(new BufferedOutputStream(new BlockSink(), 256));
  private @Nullable WrittenValues pending;
  boolean wroteFields;

  /** Whether a part is being written, so that an exception is about the part and not the method. */
  boolean inPart;

  SerialOutput(ValueKryo kryo, Output out, Object target, @Nullable SerialFields fields)
      throws IOException {
    this.kryo = kryo;
    this.out = out;
    this.target = target;
    this.fields = fields;
    // A user's method may change an array after it has handed it over.
    if (kryo.output != null
        && !JdkClasses.contains(fields != null ? fields.owner : target.getClass())) {
      kryo.output.stopDeferring();
    }
  }

  void end() throws IOException {
    begin(END);
  }

  @Override
  protected void writeObjectOverride(Object value) throws IOException {
    begin(OBJECT);
    inPart = true;
    kryo.writeClassAndObject(out, value);
    inPart = false;
  }

  @Override
  public void writeUnshared(Object value) throws IOException {
    int id = kryo.references.idOf(value);
    kryo.references.renumber(value, -1);
    writeObjectOverride(value);
    kryo.references.renumber(value, id);
  }

  @Override
  public void defaultWriteObject() throws IOException {
    writeValues(fields().get(target));
  }

  @Override
  public PutField putFields() throws IOException {
    if (pending == null) {
      pending = new WrittenValues(fields());
    }
    return pending;
  }

  @Override
  public void writeFields() throws IOException {
    writeValues(((WrittenValues) putFields()).values);
  }

  @Override
  public void writeBoolean(boolean value) throws IOException {
    data.writeBoolean(value);
  }

  @Override
  public void writeByte(int value) throws IOException {
    data.writeByte(value);
  }

  @Override
  public void writeChar(int value) throws IOException {
    data.writeChar(value);
  }

  @Override
  public void writeShort(int value) throws IOException {
    data.writeShort(value);
  }

  @Override
  public void writeInt(int value) throws IOException {
    data.writeInt(value);
  }

  @Override
  public void writeLong(long value) throws IOException {
    data.writeLong(value);
  }

  @Override
  public void writeFloat(float value) throws IOException {
    data.writeFloat(value);
  }

  @Override
  public void writeDouble(double value) throws IOException {
    data.writeDouble(value);
  }

  @Override
  public void writeBytes(String text) throws IOException {
    data.writeBytes(text);
  }

  @Override
  public void writeChars(String text) throws IOException {
    data.writeChars(text);
  }

  @Override
  public void writeUTF(String text) throws IOException {
    data.writeUTF(text);
  }

  @Override
  public void write(int value) throws IOException {
    data.write(value);
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    data.write(bytes);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    data.write(bytes, offset, length);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}

  private void writeValues(@Nullable Object[] values) throws IOException {
    // Java writes nothing for no fields, so a readObject need not ask for them.
    if (values.length > 0) {
      begin(FIELDS);
      wroteFields = true;
      inPart = true;
      fields().write(kryo, out, target, values);
      inPart = false;
    }
  }

  private SerialFields fields() throws IOException {
    if (fields == null) {
      throw new NotActiveException("not in a call of writeObject");
    }
    return fields;
  }

  private void begin(int item) throws IOException {
    data.flush();
    out.writeByte(item);
  }

  private final class BlockSink extends OutputStream {
    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      out.writeVarInt(FIELDS + length, true);
      out.writeBytes(bytes, offset, length);
    }
  }

  private static final class WrittenValues extends PutField {
    private final SerialFields fields;
    private final @Nullable Object[] values;

    WrittenValues(SerialFields fields) {
      this.fields = fields;
      values = new Object[fields.count()];
    }

    @Override
    public void put(String name, boolean value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, byte value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, char value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, short value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, int value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, long value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, float value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, double value) {
      put(name, (Object) value);
    }

    @Override
    public void put(String name, Object value) {
      values[fields.indexOf(name)] = value;
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"}) // It is abstract.
    public void write(ObjectOutput stream) throws IOException {
      throw new NotSerializableException("PutField.write is deprecated; call writeFields");
    }
  }
}
