package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.ReferenceResolver;
import com.esotericsoftware.kryo.util.IdentityObjectIntMap;
import com.esotericsoftware.kryo.util.IntArray;
import com.esotericsoftware.kryo.util.Util;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one value, numbered in the order in which they begin. Kryo asks here about every
 * object, so this is also where depth is limited and cycles are seen.
 */
@SuppressWarnings({"rawtypes", "ReferenceEquality", "NullAway.Init"}) // Kryo calls setKryo first.
final class ReferenceTable implements ReferenceResolver {
  /** Larger tables are dropped rather than cleared. */
  private static final int MAX_KEPT = 64;

  private final int maxDepth;
  private Kryo kryo;
  private List<@Nullable Object> objects = new ArrayList<>();
  private IdentityObjectIntMap<Object> ids = new IdentityObjectIntMap<>(8);
  private IntArray depths = new IntArray();
  private BitSet shared = new BitSet();

  /** At each depth below Kryo's present one, the number of the object that is under way. */
  private final IntArray open = new IntArray();

  private boolean cyclic;
  int uncountedLevels;

  ReferenceTable(int maxDepth) {
    this.maxDepth = maxDepth;
  }

  /** Returns whether an object has been reached again from inside itself, so far. */
  boolean isCyclic() {
    return cyclic;
  }

  List<@Nullable Object> objects() {
    return objects;
  }

  /** Returns the objects from the root to the one being written. */
  List<Object> path() {
    return IntStream.range(0, Math.min(open.size, kryo.getDepth() + 1))
        .filter(depth -> open.get(depth) >= 0)
        .mapToObj(depth -> Objects.requireNonNull(objects.get(open.get(depth))))
        .toList();
  }

  /** Returns the object's number, or -1. */
  int idOf(@Nullable Object object) {
    return object == null ? -1 : ids.get(object, -1);
  }

  /** Makes the next write of the object a new copy. */
  void forget(@Nullable Object object) {
    if (object != null) {
      ids.remove(object, -1);
    }
  }

  /** Puts the result of {@code readResolve} in the place of an object that nothing holds yet. */
  void replace(int id, @Nullable Object resolved) {
    Object read = objects.set(id, resolved);
    if (read != resolved && read != null && shared.get(id)) {
      throw new IllegalArgumentException(
          "a " + read.getClass().getName() + " is reached again before its readResolve has run");
    }
  }

  @Override
  public void setKryo(Kryo kryo) {
    this.kryo = kryo;
  }

  @Override
  public boolean useReferences(Class type) {
    if (kryo.getDepth() - uncountedLevels > maxDepth) {
      throw Refusals.tooDeep(maxDepth);
    }
    return !Util.isWrapperClass(type) && !Enum.class.isAssignableFrom(type);
  }

  @Override
  public int getWrittenId(Object object) {
    int id = idOf(object);
    cyclic |= id >= 0 && isOpen(id);
    return id;
  }

  @Override
  public int addWrittenObject(Object object) {
    ids.put(object, objects.size());
    return begin(object);
  }

  @Override
  public int nextReadId(Class type) {
    return begin(null);
  }

  @Override
  public void setReadObject(int id, Object object) {
    objects.set(id, object);
  }

  @Override
  public Object getReadObject(Class type, int id) {
    Object object = objects.get(id);
    if (object == null) {
      throw new IllegalArgumentException(
          "a " + type.getName() + " is reached again from the parts that it is built from");
    }
    shared.set(id);
    cyclic |= isOpen(id);
    return object;
  }

  @Override
  public void reset() {
    if (objects.size() > MAX_KEPT) {
      objects = new ArrayList<>();
      ids = new IdentityObjectIntMap<>(8);
      depths = new IntArray();
      shared = new BitSet();
    } else if (!ids.isEmpty()) {
      ids.clear();
    }
    objects.clear();
    depths.clear();
    shared.clear();
    open.clear();
    cyclic = false;
  }

  private int begin(@Nullable Object object) {
    int depth = kryo.getDepth();
    while (open.size <= depth) {
      open.add(-1);
    }
    open.set(depth, objects.size());
    depths.add(depth);
    objects.add(object);
    return objects.size() - 1;
  }

  private boolean isOpen(int id) {
    return depths.get(id) < kryo.getDepth() && open.get(depths.get(id)) == id;
  }
}
