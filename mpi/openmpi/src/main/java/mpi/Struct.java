package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a record in a byte buffer. A subclass adds its fields in order, keeps the offsets
 * that it gets back, and reads and writes the fields through its own subclass of {@link Data}. No
 * padding comes between fields, unless {@link #setOffset} asks for it. The first use of the layout
 * fixes it.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // The signatures are Open MPI's.
public abstract class Struct {
  private record Field(Datatype type, int offset, int length) {}

  private final List<Field> fields = new ArrayList<>();
  private int end;
  private volatile @Nullable Datatype type;

  /** Starts a layout with no fields. */
  public Struct() {}

  /** Returns the number of bytes from one record of an array to the next. */
  public final int getExtent() throws MPIException {
    return getType().extentBytes();
  }

  /** Returns the committed datatype of one record. */
  public final Datatype getType() throws MPIException {
    Datatype known = type;
    return known != null ? known : fix();
  }

  private synchronized Datatype fix() throws MPIException {
    if (type == null) {
      Datatype made =
          Datatype.createStruct(
              fields.stream().mapToInt(Field::length).toArray(),
              fields.stream().mapToInt(Field::offset).toArray(),
              fields.stream().map(Field::type).toArray(Datatype[]::new));
      made.commit();
      type = made;
    }
    return type;
  }

  /** Returns a new instance of this layout's subclass of {@link Data}. */
  protected abstract Data newData();

  /** Views the first record of a buffer. */
  public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
    return getData(buffer, 0);
  }

  /** Views a record of a buffer. The index counts records. */
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    return viewAt(buffer, index * getExtent());
  }

  /** Views the first record of an array. */
  public final <T extends Data> T getData(byte[] array) throws MPIException {
    return getData(array, 0);
  }

  /** Views a record of an array. The index counts records. */
  public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
    return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
  }

  @SuppressWarnings("unchecked")
  private <T extends Data> T viewAt(ByteBuffer buffer, int start) {
    Data view = newData();
    view.bytes = buffer;
    view.start = start;
    return (T) view;
  }

  /**
   * Makes the next field start at a byte of the record.
   *
   * @throws IllegalArgumentException if the fields so far reach beyond that byte
   */
  public final Struct setOffset(int offset) {
    requireUnused();
    if (offset < end) {
      throw new IllegalArgumentException(
          "offset " + offset + " is inside the fields so far, which take " + end + " bytes");
    }
    end = offset;
    return this;
  }

  /** Adds a byte field, and returns its offset. */
  public final int addByte() {
    return addByte(1);
  }

  /** Adds a field of so many bytes, and returns its offset. */
  public final int addByte(int length) {
    return add(MPI.BYTE, length);
  }

  /** Adds a char field, and returns its offset. */
  public final int addChar() {
    return addChar(1);
  }

  /** Adds a field of so many chars, and returns its offset. */
  public final int addChar(int length) {
    return add(MPI.CHAR, length);
  }

  /** Adds a short field, and returns its offset. */
  public final int addShort() {
    return addShort(1);
  }

  /** Adds a field of so many shorts, and returns its offset. */
  public final int addShort(int length) {
    return add(MPI.SHORT, length);
  }

  /** Adds an int field, and returns its offset. */
  public final int addInt() {
    return addInt(1);
  }

  /** Adds a field of so many ints, and returns its offset. */
  public final int addInt(int length) {
    return add(MPI.INT, length);
  }

  /** Adds a long field, and returns its offset. */
  public final int addLong() {
    return addLong(1);
  }

  /** Adds a field of so many longs, and returns its offset. */
  public final int addLong(int length) {
    return add(MPI.LONG, length);
  }

  /** Adds a float field, and returns its offset. */
  public final int addFloat() {
    return addFloat(1);
  }

  /** Adds a field of so many floats, and returns its offset. */
  public final int addFloat(int length) {
    return add(MPI.FLOAT, length);
  }

  /** Adds a double field, and returns its offset. */
  public final int addDouble() {
    return addDouble(1);
  }

  /** Adds a field of so many doubles, and returns its offset. */
  public final int addDouble(int length) {
    return add(MPI.DOUBLE, length);
  }

  /** Adds a field that is a record itself, and returns its offset. */
  public final int addStruct(Struct struct) throws MPIException {
    return addStruct(struct, 1);
  }

  /** Adds a field of so many records, and returns its offset. */
  public final int addStruct(Struct struct, int length) throws MPIException {
    return add(struct.getType(), length);
  }

  /** Adds a field of any datatype, and returns its offset. */
  public final int addData(Datatype type) throws MPIException {
    return addData(type, 1);
  }

  /** Adds a field of so many items of any datatype, and returns its offset. */
  public final int addData(Datatype type, int length) throws MPIException {
    return add(type, length);
  }

  private int add(Datatype of, int length) {
    requireUnused();
    int offset = end;
    fields.add(new Field(of, offset, length));
    end += of.extentBytes() * length;
    return offset;
  }

  private void requireUnused() {
    if (type != null) {
      throw new IllegalStateException("this Struct has been used, so its fields cannot change");
    }
  }

  /** A view of one record. A field is named by the offset that adding it returned. */
  @SuppressWarnings("ClassCanBeStatic") // Subclasses pass their Struct to this constructor.
  public abstract class Data {
    @SuppressWarnings("NullAway.Init") // The layout sets it on each view that it hands out.
    private ByteBuffer bytes;

    private int start;

    /** Creates a view of nothing; {@link Struct#getData} gives one of a buffer. */
    public Data() {}

    /** Returns a buffer that starts at this record. */
    public final ByteBuffer getBuffer() {
      return from(start);
    }

    /** Reads a byte field. */
    protected final byte getByte(int field) {
      return getByte(field, 0);
    }

    /** Reads one byte of a field. */
    protected final byte getByte(int field, int index) {
      return bytes.get(start + field + index);
    }

    /** Writes a byte field. */
    protected final void putByte(int field, byte v) {
      putByte(field, 0, v);
    }

    /** Writes one byte of a field. */
    protected final void putByte(int field, int index, byte v) {
      bytes.put(start + field + index, v);
    }

    /** Reads a char field. */
    protected final char getChar(int field) {
      return getChar(field, 0);
    }

    /** Reads one char of a field. */
    protected final char getChar(int field, int index) {
      return bytes.getChar(start + field + index * Character.BYTES);
    }

    /** Writes a char field. */
    protected final void putChar(int field, char v) {
      putChar(field, 0, v);
    }

    /** Writes one char of a field. */
    protected final void putChar(int field, int index, char v) {
      bytes.putChar(start + field + index * Character.BYTES, v);
    }

    /** Reads a short field. */
    protected final short getShort(int field) {
      return getShort(field, 0);
    }

    /** Reads one short of a field. */
    protected final short getShort(int field, int index) {
      return bytes.getShort(start + field + index * Short.BYTES);
    }

    /** Writes a short field. */
    protected final void putShort(int field, short v) {
      putShort(field, 0, v);
    }

    /** Writes one short of a field. */
    protected final void putShort(int field, int index, short v) {
      bytes.putShort(start + field + index * Short.BYTES, v);
    }

    /** Reads an int field. */
    protected final int getInt(int field) {
      return getInt(field, 0);
    }

    /** Reads one int of a field. */
    protected final int getInt(int field, int index) {
      return bytes.getInt(start + field + index * Integer.BYTES);
    }

    /** Writes an int field. */
    protected final void putInt(int field, int v) {
      putInt(field, 0, v);
    }

    /** Writes one int of a field. */
    protected final void putInt(int field, int index, int v) {
      bytes.putInt(start + field + index * Integer.BYTES, v);
    }

    /** Reads a long field. */
    protected final long getLong(int field) {
      return getLong(field, 0);
    }

    /** Reads one long of a field. */
    protected final long getLong(int field, int index) {
      return bytes.getLong(start + field + index * Long.BYTES);
    }

    /** Writes a long field. */
    protected final void putLong(int field, long v) {
      putLong(field, 0, v);
    }

    /** Writes one long of a field. */
    protected final void putLong(int field, int index, long v) {
      bytes.putLong(start + field + index * Long.BYTES, v);
    }

    /** Reads a float field. */
    protected final float getFloat(int field) {
      return getFloat(field, 0);
    }

    /** Reads one float of a field. */
    protected final float getFloat(int field, int index) {
      return bytes.getFloat(start + field + index * Float.BYTES);
    }

    /** Writes a float field. */
    protected final void putFloat(int field, float v) {
      putFloat(field, 0, v);
    }

    /** Writes one float of a field. */
    protected final void putFloat(int field, int index, float v) {
      bytes.putFloat(start + field + index * Float.BYTES, v);
    }

    /** Reads a double field. */
    protected final double getDouble(int field) {
      return getDouble(field, 0);
    }

    /** Reads one double of a field. */
    protected final double getDouble(int field, int index) {
      return bytes.getDouble(start + field + index * Double.BYTES);
    }

    /** Writes a double field. */
    protected final void putDouble(int field, double v) {
      putDouble(field, 0, v);
    }

    /** Writes one double of a field. */
    protected final void putDouble(int field, int index, double v) {
      bytes.putDouble(start + field + index * Double.BYTES, v);
    }

    /** Views a field that is a record itself. */
    protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
      return getData(struct, field, 0);
    }

    /** Views one record of a field. */
    protected final <S extends Struct, D extends Struct.Data> D getData(
        S struct, int field, int index) {
      Struct layout = struct;
      // Adding it as a field has fixed its layout.
      int extent = Objects.requireNonNull(layout.type).extentBytes();
      return layout.viewAt(bytes, start + field + index * extent);
    }

    /** Returns a buffer that starts at a field. */
    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return from(start + field);
    }

    /** Returns a buffer that starts at one item of a field. */
    protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
      return from(start + field + index * type.extentBytes());
    }

    private ByteBuffer from(int offset) {
      return offset == 0 ? bytes : MPI.slice(bytes, offset);
    }
  }
}
