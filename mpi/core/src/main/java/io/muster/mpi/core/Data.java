package io.muster.mpi.core;

import io.muster.Slice;
import io.muster.mpi.core.TypeMap.Run;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an MPI call reads or writes: a number of items of a datatype, at some place in an array or a
 * buffer. That array or buffer is the <em>storage</em>.
 *
 * <p>{@link #slice} gives Muster a view of the storage itself, even if the datatype has gaps. No
 * view is possible in these cases:
 *
 * <ul>
 *   <li>The datatype's runs overlap.
 *   <li>The elements are booleans, and lie in a buffer.
 *   <li>The storage is bytes, and the gaps between elements are not whole elements.
 *   <li>The storage's elements are neither bytes nor of the type that travels.
 * </ul>
 *
 * <p>Then {@link #slice} returns a copy, and {@link #writeBack} copies received elements to the
 * storage. An instance remembers that copy, so only one call at a time may use it.
 */
public final class Data {
  private final Object storage;
  private final Basic stored;
  private final long origin;
  private final int count;
  private final TypeMap type;
  private final int length;
  private @Nullable Object staged;

  /** {@code origin} is where displacement 0 of the first item lies, in bytes. */
  private Data(Object storage, Basic stored, long origin, int count, TypeMap type) {
    if (count < 0) {
      throw ErrorClass.COUNT.error("the count is %s", count);
    }
    this.storage = storage;
    this.stored = stored;
    this.origin = origin;
    this.count = count;
    this.type = type;
    this.length = toLength(count * type.wireLength());
    if (length > 0) {
      checkFit();
    }
  }

  /**
   * Describes {@code count} items from {@code offset} on, which counts the storage's own elements.
   * If there is no data, the storage does not matter and may be null.
   */
  public static Data of(@Nullable Object storage, int offset, int count, TypeMap type) {
    Basic stored = Basic.of(storage);
    if (storage != null && stored != null) {
      return new Data(storage, stored, (long) offset * stored.bytes(), count, type);
    } else if (count > 0 && type.size() > 0) {
      throw ErrorClass.BUFFER.error(
          "expected an array or a buffer of %s, but got %s",
          type, storage == null ? "null" : storage.getClass().getTypeName());
    }
    return new Data(type.wire().newArray(0), type.wire(), 0, count, type);
  }

  /** Describes a whole array. */
  public static Data ofArray(Object array) {
    Basic basic = Basic.of(array);
    if (basic == null) {
      throw ErrorClass.BUFFER.error("%s is no array", array);
    }
    return of(array, 0, Array.getLength(array), TypeMap.of(basic));
  }

  /** Makes room for {@code count} items, in an array if one fits the type and else in a buffer. */
  public static Data allocate(int count, TypeMap type) {
    Basic basic = isAligned(type) ? type.wire() : Basic.BYTE;
    long lowest = Math.min(0, type.lowestByte(count));
    int elements = count == 0 ? 0 : toLength((type.endByte(count) - lowest) / basic.bytes());
    Object storage =
        basic == type.wire() && !type.isMixed()
            ? basic.newArray(elements)
            : ByteBuffer.allocate(elements).order(ByteOrder.nativeOrder());
    return new Data(storage, basic, -lowest, count, type);
  }

  static int toLength(long elements) {
    if (elements > Integer.MAX_VALUE) {
      throw ErrorClass.COUNT.error("%s elements are more than one call can take", elements);
    }
    return (int) elements;
  }

  private static boolean isAligned(TypeMap type) {
    int bytes = type.wire().bytes();
    return type.isDense()
        || (type.extent() % bytes == 0
            && type.runs().stream().allMatch(run -> run.start() % bytes == 0));
  }

  private void checkFit() {
    Basic wire = type.wire();
    if (stored != wire && (stored == Basic.OBJECT || wire == Basic.OBJECT)) {
      throw ErrorClass.TYPE.error("the datatype is %s, but the buffer holds %s", type, stored);
    }
    long from = origin + type.lowestByte(count);
    long to = origin + type.endByte(count);
    int capacity = Storage.capacity(storage);
    if (from < 0 || to > (long) capacity * stored.bytes()) {
      throw ErrorClass.BUFFER.error(
          "the call needs elements %s to %s of its buffer, which has %s",
          Math.floorDiv(from, stored.bytes()), (to - 1) / stored.bytes(), capacity);
    }
  }

  public Object storage() {
    return storage;
  }

  /** Returns where the first item lies, in the storage's own elements. */
  public int offset() {
    return (int) (origin / stored.bytes());
  }

  public int count() {
    return count;
  }

  public TypeMap type() {
    return type;
  }

  public Basic wire() {
    return type.wire();
  }

  /** Returns how many elements of the wire type travel. */
  public int length() {
    return length;
  }

  public long bytes() {
    return count * type.size();
  }

  /** Describes {@code items} items from item {@code first} on, which may lie beyond this data. */
  public Data items(long first, int items) {
    return new Data(storage, stored, origin + first * type.extent(), items, type);
  }

  /** Describes items of another type at the same place. */
  public Data as(int items, TypeMap other) {
    return new Data(storage, stored, origin, items, other);
  }

  /** Returns the elements that travel: a view if there is one, and otherwise a new copy. */
  public Slice slice() {
    Slice view = view();
    if (view != null) {
      return view;
    }
    staged = toArray();
    return Storage.slice(staged, 0, length);
  }

  /**
   * Copies the first {@code elements} of the last {@link #slice} to the storage, if that slice was
   * a copy.
   */
  public void writeBack(int elements) {
    if (staged != null) {
      copy(staged, elements, true);
      staged = null;
    }
  }

  /** Views the program's own memory, or returns null if no slice can. Not for objects. */
  public @Nullable Slice view() {
    if (length == 0) {
      return Storage.slice(wire().newArray(0), 0, 0);
    } else if (stored != wire() && (stored != Basic.BYTE || wire() == Basic.BOOLEAN)) {
      return null;
    } else if (type.isDense() && !(storage instanceof Buffer)) {
      return flat(origin, length);
    }
    Slice view = type.lastView.find(storage, origin, count);
    if (view == null && isAligned(type)) {
      view = type.isDense() ? flat(origin, length) : withGaps();
      if (view != null) {
        type.lastView.keep(storage, origin, count, view);
      }
    }
    return view;
  }

  private Slice flat(long fromByte, int elements) {
    return stored == wire()
        ? Storage.slice(storage, index(fromByte), elements)
        : Storage.slice(Storage.typed(storage, (int) fromByte, wire(), elements), 0, elements);
  }

  private int index(long atByte) {
    int unit = stored.bytes();
    if ((atByte & (unit - 1)) != 0) {
      throw ErrorClass.TYPE.error("the datatype begins inside an element of %s", stored);
    }
    return (int) (atByte >> Integer.numberOfTrailingZeros(unit));
  }

  /**
   * Views a datatype that has gaps. Returns null if its runs overlap, because Muster refuses to
   * receive into such a slice, while MPI programs do receive into such types.
   */
  private @Nullable Slice withGaps() {
    int unit = wire().bytes();
    long lowest = type.lowestByte(count);
    Slice hull = flat(origin + lowest, (int) ((type.endByte(count) - lowest) / unit));
    List<Run> runs = type.runs();
    int[] offsets = new int[toLength((long) count * runs.size())];
    int[] lengths = new int[offsets.length];
    boolean regular = true;
    for (int item = 0, at = 0; item < count; item++) {
      for (Run run : runs) {
        offsets[at] = (int) ((item * type.extent() + run.start() - lowest) / unit);
        lengths[at] = (int) (run.bytes() / unit);
        regular &=
            lengths[at] == lengths[0] && offsets[at] == (at == 0 ? 0L : (long) at * offsets[1]);
        at++;
      }
    }
    if (overlap(offsets, lengths)) {
      return null;
    }
    return regular && offsets.length > 1
        ? hull.strided(offsets.length, lengths[0], offsets[1])
        : hull.indexed(offsets, lengths);
  }

  private static boolean overlap(int[] offsets, int[] lengths) {
    long[] runs = new long[offsets.length];
    Arrays.setAll(runs, at -> (long) offsets[at] << Integer.SIZE | lengths[at]);
    Arrays.sort(runs);
    for (int at = 1; at < runs.length; at++) {
      if ((runs[at - 1] >> Integer.SIZE) + (int) runs[at - 1] > runs[at] >> Integer.SIZE) {
        return true;
      }
    }
    return false;
  }

  /** Returns a new array of the elements that travel. */
  public Object toArray() {
    Object array = wire().newArray(length);
    copy(array, length, false);
    return array;
  }

  /** Does what {@link #toArray} does, for data of objects. */
  Object[] toObjects() {
    Object[] objects = new Object[length];
    if (length > 0 && type.isDense()) {
      System.arraycopy(storage, (int) origin, objects, 0, length);
    } else {
      copy(objects, length, false);
    }
    return objects;
  }

  /** Does what {@link #fill} does, for data of objects. */
  void fillObjects(Object[] objects) {
    if (objects.length > 0 && objects.length <= length && type.isDense()) {
      System.arraycopy(objects, 0, storage, (int) origin, objects.length);
    } else {
      fill(objects);
    }
  }

  /**
   * Writes an array of elements to the start of this data. If either side's elements are bytes, the
   * other's may be of any primitive type.
   */
  public void fill(Object array) {
    Data from = ofArray(array);
    if (from.length == 0) {
      return;
    }
    if (from.wire() != wire()
        && ((from.wire() != Basic.BYTE && wire() != Basic.BYTE)
            || from.wire() == Basic.OBJECT
            || wire() == Basic.OBJECT
            || from.bytes() % wire().bytes() != 0)) {
      throw ErrorClass.TYPE.error("data of type %s came for a buffer of %s", from.type, type);
    }
    if (from.bytes() > bytes()) {
      throw ErrorClass.TRUNCATE.error(
          "%s elements of %s came for a buffer of %s of %s",
          from.length, from.type, length, wire());
    }
    if (from.wire() == wire()) {
      copy(array, from.length, true);
    } else if (wire() == Basic.BYTE) {
      byte[] bytes = new byte[(int) from.bytes()];
      from.pack(bytes, 0);
      fill(bytes);
    } else {
      fill(of(array, 0, from.length / wire().bytes(), TypeMap.of(wire())).toArray());
    }
  }

  /** Copies this data to the start of another, which may overlap it. */
  public void copyTo(Data target) {
    if (isPlainArray() && target.isPlainArray() && stored == target.stored) {
      if (length > 0 && length <= target.length) {
        System.arraycopy(storage, offset(), target.storage, target.offset(), length);
        return;
      }
    }
    target.fill(toArray());
  }

  private boolean isPlainArray() {
    return type.isDense() && stored == wire() && !(storage instanceof Buffer);
  }

  /** Writes the elements side by side into bytes, and returns the position after them. */
  public int pack(Object bytes, int position) {
    packed(bytes, position).fill(toArray());
    return position + (int) bytes();
  }

  /** Reads what {@link #pack} wrote, and returns the position after it. */
  public int unpack(Object bytes, int position) {
    fill(packed(bytes, position).toArray());
    return position + (int) bytes();
  }

  private Data packed(Object bytes, int position) {
    if (Basic.of(bytes) != Basic.BYTE) {
      throw ErrorClass.BUFFER.error("packed data lies in a byte[] or a ByteBuffer");
    } else if (position + bytes() > Storage.capacity(bytes)) {
      throw ErrorClass.TRUNCATE.error(
          "%s packed bytes from position %s on do not fit a buffer of %s",
          bytes(), position, Storage.capacity(bytes));
    }
    return of(bytes, position, length, TypeMap.of(wire()));
  }

  /** Returns each count of items as a count of wire elements. */
  int[] lengthsOf(int[] counts, int ranks) {
    return Arrays.stream(counts, 0, ranks).map(n -> toLength(n * type.wireLength())).toArray();
  }

  private void copy(Object array, int elements, boolean intoStorage) {
    if (type.isDense()) {
      copyRun(origin, array, 0, elements, intoStorage);
      return;
    }
    for (int item = 0, done = 0; done < elements; item++) {
      for (Run run : type.runs()) {
        int part = (int) Math.min(elements - done, run.bytes() / wire().bytes());
        copyRun(origin + item * type.extent() + run.start(), array, done, part, intoStorage);
        done += part;
      }
    }
  }

  /**
   * Copies a run whose element type is not the storage's. It turns the stored elements that the run
   * touches into bytes, copies to or from those, and stores them again if they have changed.
   */
  private void copyThroughBytes(
      long atByte, Object array, int at, int elements, boolean intoStorage) {
    int unit = stored.bytes();
    int skipped = (int) (atByte % unit);
    int touched = toLength((skipped + (long) elements * wire().bytes() + unit - 1) / unit);
    Data covering = new Data(storage, stored, atByte - skipped, touched, TypeMap.of(stored));
    byte[] bytes = new byte[toLength(covering.bytes())];
    covering.pack(bytes, 0);
    ofArray(bytes).as(0, type).copyRun(skipped, array, at, elements, intoStorage);
    if (intoStorage) {
      covering.unpack(bytes, 0);
    }
  }

  private void copyRun(long atByte, Object array, int at, int elements, boolean intoStorage) {
    if (elements == 0) {
      return;
    }
    boolean own = stored == wire();
    if (!own && stored != Basic.BYTE) {
      copyThroughBytes(atByte, array, at, elements, intoStorage);
      return;
    }
    Object memory = own ? storage : Storage.typed(storage, (int) atByte, wire(), elements);
    int index = own ? index(atByte) : 0;
    if (intoStorage) {
      Storage.write(memory, index, array, at, elements);
    } else {
      Storage.read(memory, index, array, at, elements);
    }
  }
}
