package mpi;

/** Reads and writes the pairs of {@link MPI#LONG_INT}: a long value and an int index. */
public final class LongInt extends Struct {
  private final int value = addLong();
  private final int index = addInt();

  LongInt() {}

  @Override
  protected LongInt.Data newData() {
    return new LongInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view of nothing; {@link Struct#getData} gives one of a buffer. */
    public Data() {}

    /** Reads the value. */
    public long getValue() {
      return getLong(value);
    }

    /** Reads the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Writes the value. */
    public void putValue(long v) {
      putLong(value, v);
    }

    /** Writes the index. */
    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
