package mpi;

/** Reads and writes the pairs of {@link MPI#SHORT_INT}: a short value and an int index. */
public final class ShortInt extends Struct {
  private final int value = addShort();
  private final int index = setOffset(Integer.BYTES).addInt();

  ShortInt() {}

  @Override
  protected ShortInt.Data newData() {
    return new ShortInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view of nothing; {@link Struct#getData} gives one of a buffer. */
    public Data() {}

    /** Reads the value. */
    public short getValue() {
      return getShort(value);
    }

    /** Reads the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Writes the value. */
    public void putValue(short v) {
      putShort(value, v);
    }

    /** Writes the index. */
    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
